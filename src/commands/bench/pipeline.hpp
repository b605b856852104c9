#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands/bench/route.hpp"
#include "core/model/stage.hpp"
#include "core/workload/network.hpp"
#include "core/workload/shape.hpp"
#include "output/report/bench_report.hpp"

namespace jx {

// What the benchmark needs from a GPU, a frame at a time. src/gpu implements it.

/// The user's own network.
class Engine {
 public:
  virtual ~Engine() = default;

  /// `addresses` are the inputs' and then the outputs'. Most engines do not block.
  virtual void enqueue(void* const* addresses, void* stream) = 0;
};

struct FrameInput {
  Tensor tensor;
  bool is_pageable = false;  ///< Where each frame uploads it from. Otherwise that is pinned.
};

struct Workload {
  Shape shape;
  Image image;
  std::optional<Logits> logits;  ///< The user's own. The network still runs, for its time.
  bool skips_inference = false;

  // These are for an engine, or for the stand-in where it makes a traced loop's copies.
  bool has_tensors = false;
  std::vector<FrameInput> inputs = {};
  std::optional<std::size_t> mask_index = {};  ///< The mask's place among the engine's outputs.
  Engine* engine = nullptr;
};

/// How much of a short frame's time is no part of delivering.
struct LeadIn {
  double us = 0;
  double cpu_us = 0;
};

/// Runs frames along one route, one in flight at a time. A payload is valid until the next frame.
class FrameRunner {
 public:
  virtual ~FrameRunner() = default;

  /// Comes before each deliver. Where the network writes the strategy's memory, this enqueues the
  /// network, which deliver then waits for, and says how long it takes with device memory. Blocks.
  virtual LeadIn lead_in(int /*slot*/) { return {}; }

  /// A short frame: from the slot's ready logits to a payload that the CPU may read. Blocks.
  virtual const void* deliver(int slot) = 0;

  /// A whole frame, from upload to the same point. Blocks.
  virtual const void* run_frame(int slot) = 0;

  /// Runs a whole frame with a timer and an event round each stage.
  virtual const void* run_stages(int slot, bool sync_before_transfer) = 0;

  /// The last run_stages frame's stages, on now_us()'s clock. Blocks, so call it outside timed
  /// spans.
  virtual std::vector<StageTiming> stage_timings() = 0;

  /// Does now whatever the first frames to be submitted would otherwise have to.
  virtual void prepare_to_submit() = 0;

  /// Starts a whole frame, whose kernels follow the last that any runner submitted. Does not block.
  virtual void submit(int slot) = 0;

  /// Returns the submitted frame's payload. Blocks until the CPU may read, but for no later frame.
  virtual const void* collect() = 0;

  /// The last payload once the whole GPU is idle, to tell an early read from a wrong result.
  /// Blocks.
  virtual const void* payload_when_idle() = 0;
};

/// A slot's logits and the kernel's mask of them, fetched by plain blocking copies.
struct SlotResult {
  Logits logits;
  Mask mask;
  Mask class_map = {};  ///< In place of the logits: a class map that the CPU has narrowed.
  std::uint64_t others_checksum = 0;
  bool repeats = true;  ///< Whether every plain run gave the same bytes.
};

class Pipeline {
 public:
  virtual ~Pipeline() = default;

  virtual void set_network(NetworkSize size) = 0;

  /// The network's time by CUDA events, warm. Blocks.
  virtual double time_inference_us() = 0;

  /// Makes the slot's logits ready for short frames. Blocks.
  virtual SlotResult prepare_slot(int slot) = 0;

  // Only a workload with an engine has the next three, and each of them blocks.

  /// The values of the output that becomes the mask, if there is one, from a plain run.
  virtual std::vector<float> first_mask_values() { return {}; }

  /// Nothing if the engine can be captured in a graph.
  virtual std::optional<std::string> why_not_captured() { return std::nullopt; }

  /// Times one frame in each way.
  virtual EngineTimes time_engine(bool /*as_graph_too*/) { return {}; }

  /// Only one route is open at a time, with a runner for each frame in flight. On a Jetson, live
  /// managed memory adds cache upkeep to every launch and sync, which would be billed to the other
  /// strategies.
  virtual std::unique_ptr<FrameRunner> open(const Route& route, int runner_index) = 0;
};

}  // namespace jx
