#pragma once

#include "base/os/worker.hpp"
#include "commands/bench/gpu.hpp"
#include "commands/bench/request.hpp"
#include "commands/bench/samples.hpp"

namespace jx {

// The two things that a worker process does for `bench`.

constexpr const char* kPrepareJob = "bench-prepare";
constexpr const char* kRunJob = "bench-run";

struct Preparation {
  GpuDescription gpu;
  std::optional<CalibratedNetwork> network;
};

void map_json(Json& json, Preparation& preparation);

/// Describes the GPU, checks that the workload fits it, and calibrates unless that is done.
Preparation prepare_bench(const BenchRequest& request, const OpenGpu& open_gpu,
                          const ActivityListener& tell);

RunResult run_bench_once(const BenchRequest& request, const OpenGpu& open_gpu,
                         const ActivityListener& tell);

}  // namespace jx
