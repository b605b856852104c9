#pragma once

#include "base/json.hpp"
#include "core/workload/tensor.hpp"

namespace jx {

// docs/report.schema.json says what each key means.

template <>
struct EnumNames<OutputKind> {
  static constexpr const char* kWhat = "kind of output";
  static std::vector<std::string> names() { return {"logits", "one-channel", "class-map", "none"}; }
};

/// The user's engine, the TensorRT that ran it, and which output became the mask.
struct EngineConfig {
  std::string path;  ///< Neither this nor `python` gives away a user's name.
  std::string sha256;
  std::string tensorrt;  ///< "10.3.0", or "1.4.0 for RTX".
  std::string python;
  std::vector<std::string> plugins;  ///< File names alone.
  std::string call;                  ///< "enqueueV3"
  std::vector<std::string> order;    ///< The tensors' names, as the engine numbers them.
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::optional<std::string> mask_output;
  OutputKind mask_kind = OutputKind::None;
  bool channels_last = false;

  /// The place of `mask_output` among the outputs.
  std::optional<std::size_t> mask_index() const;
};

/// Copies that one line of a traced loop makes in each frame.
struct LoopCopies {
  std::string line;         ///< "detect.py:41"
  std::uint64_t bytes = 0;  ///< The size of each copy.
  int count = 1;
  bool is_pageable = false;
};

constexpr std::uint64_t kLargestTensorBytes = 16 * kGiB;
constexpr int kMostCopiesOfLine = 256;

void map_json(Json& json, Tensor& tensor);
void map_json(Json& json, EngineConfig& engine);
void map_json(Json& json, LoopCopies& copies);

}  // namespace jx
