#pragma once

#include "cli/command.hpp"
#include "core/model/device_traits.hpp"

namespace jx {

Command bench_command();
Command sweep_command();
Command scenario_command();
Command trace_command();
Command check_command();
Command compare_command();
Command report_command();
Command doctor_command();

/// Asks a worker, so that this process never touches CUDA. Throws where there is no GPU to use.
GpuDescription describe_gpu_in_worker(int device);

/// The same for `trace` and `check`, which need a driver and not our own kernels.
GpuDescription describe_gpu_by_driver_in_worker(std::uint32_t device);

/// Tries in a worker, since CUPTI may crash where it is not allowed. Throws if it does.
bool cupti_works_in_worker();

/// What this program does when it is started as another one's worker.
Exit run_as_worker(const std::string& job);

/// The whole program, given the words after its name. Reports its own errors.
Exit run_program(const std::vector<std::string>& words);

}  // namespace jx
