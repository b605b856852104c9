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
  int core = 0;                            ///< The CPU core that the system gave the worker.
  std::optional<BenchConfig> config = {};  ///< An engine settles much of the configuration.
  std::vector<std::string> warnings = {};  ///< These are TensorRT's.
};

void map_json(Json& json, Preparation& preparation);

/// Describes the GPU, checks that the workload fits it, and calibrates unless that is done.
Preparation prepare_bench(const BenchRequest& request, const OpenGpu& open_gpu,
                          const ActivityListener& tell);

RunResult run_bench_once(const BenchRequest& request, const OpenGpu& open_gpu,
                         const ActivityListener& tell);

// The jobs with --model share these two.

/// Throws unless one run fits in what is free.
void require_gpu_memory(const BenchConfig& config, const Gpu& gpu, const DeviceTraits& traits);

/// Holds the calling thread on the request's core, if it has one, and makes one run.
RunResult measure_workload(const BenchRequest& request, Gpu& gpu, const Workload& workload,
                           const ActivityListener& tell);

}  // namespace jx
