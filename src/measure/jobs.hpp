#pragma once

#include "measure/gpu.hpp"
#include "measure/request.hpp"
#include "measure/samples.hpp"
#include "os/worker.hpp"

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
