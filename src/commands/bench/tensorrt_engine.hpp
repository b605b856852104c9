#pragma once

#include "base/json.hpp"
#include "commands/bench/model_request.hpp"
#include "commands/bench/pipeline.hpp"

namespace jx {

/// The two functions of tensorrt_adapter.py. They may be called only on the thread that it entered.
struct Adapter {
  /// Both are JSON. The reply lasts until the next request.
  const char* (*ask)(const char* request);
  /// Returns 0 on a failure, whose cause the next reply gives.
  int (*enqueue)(void* const* addresses, void* stream);
};

/// The user's engine, in the current CUDA context, with its shapes set.
class TensorRtEngine : public Engine {
 public:
  /// Throws an InputError that names the file or the flag at fault, and the cause.
  TensorRtEngine(const Adapter& adapter, const ModelRequest& request);

  void enqueue(void* const* addresses, void* stream) override;

  /// Adds the hash, the call and the tensors.
  void describe(EngineConfig& config) const;

  /// What TensorRT logged while it loaded the engine.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Json ask(const char* what, Json request) const;

  Adapter adapter_;
  EngineConfig loaded_;
  std::vector<std::string> warnings_;
};

}  // namespace jx
