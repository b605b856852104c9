#pragma once

#include <benchmark/benchmark.h>

#include "commands/bench/frames.hpp"
#include "gpu/cuda_pipeline.hpp"

namespace jx {

/// The scene's are those of `bench --inference 0`. Random ones are the worst case for pruning.
enum class Input { Scene, Random };

/// The default shapes, with logits ready on the GPU and their masks verified.
struct Rig {
  explicit Rig(Input input);

  Workload workload;
  CudaPipeline pipeline;
  Verifier verifier;
};

/// Made at its first use, and kept.
Rig& rig_for(Input input);

/// The GPU's time for what `enqueue` puts in the stream, between two events. It is all queued
/// behind a gate, so the time to enqueue it is not counted. Blocks.
double gated_us(const Stream& stream, const std::function<void()>& enqueue);

/// Makes each call of `time_us` an iteration, and reports their median as `median_us`.
void report_median(benchmark::State& state, const std::function<double()>& time_us);

}  // namespace jx
