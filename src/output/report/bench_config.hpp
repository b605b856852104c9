#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/device_traits.hpp"
#include "core/workload/network.hpp"
#include "core/workload/payload.hpp"
#include "output/report/engine_config.hpp"
#include "output/report/input_file.hpp"

namespace jx {

constexpr double kMaxInferenceUs = 1e6;
constexpr int kMaxRuns = 1000;
constexpr double kMinRunUs = 10e3;
constexpr double kMaxRunUs = 3600e6;
constexpr double kMinFps = 0.1;
constexpr double kMaxFps = 10000;
constexpr int kMaxDevice = 255;
/// More would fill the launch queue, and launches would block.
constexpr int kMaxInFlight = 8;

struct CalibratedNetwork {
  NetworkSize size;
  double measured_us = 0;
};

/// Everything needed to run a benchmark again.
struct BenchConfig {
  static constexpr const char* kKind = "bench";

  Shape shape{{2048, 1024}, {256, 128}, 19};
  int stride = 8;
  std::optional<InputFile> image;
  std::optional<InputFile> logits;
  double inference_us = 40e3;  ///< 0 skips inference.
  std::optional<CalibratedNetwork> network;
  std::vector<std::string> strategies;
  std::vector<Payload> payloads = {Payload::Uint8};
  std::vector<Postprocess> postprocess = {Postprocess::Fused};
  int in_flight = 1;
  bool graph = false;
  int runs = 7;
  double run_us = 1.5e6;  ///< How long each run measures.
  std::optional<double> fps;
  WaitPolicy wait = WaitPolicy::Spin;
  int device = 0;
  bool udp = false;  ///< A report never holds the address.
  std::optional<Signed> threshold;

  std::optional<std::string> model;  ///< The name of the engine's file.
  std::optional<EngineConfig> engine;
  /// A traced loop's copies. With downloads, a frame makes these copies and has no mask.
  std::vector<LoopCopies> uploads;
  std::vector<LoopCopies> downloads;
  std::optional<std::uint64_t> upload_bytes;  ///< The size of the upload that is ranked.

  /// Whether the network's outputs can be bound to any memory.
  bool can_bind() const { return model || !downloads.empty(); }
};

/// Sets the form and the other outputs of `config.shape`, from the engine or the downloads.
void shape_outputs(BenchConfig& config);

void map_json(Json& json, Size2d& size);
void map_json(Json& json, CalibratedNetwork& network);
void map_json(Json& json, BenchConfig& config);

}  // namespace jx
