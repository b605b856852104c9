#pragma once

#include "commands/bench/gpu.hpp"
#include "commands/scenario/script_device.hpp"

namespace jx {

// The ways into CUDA from the layers that have no CUDA headers. In a build without a toolkit they
// throw the Error that says so.

std::unique_ptr<Gpu> open_gpu(int device, WaitPolicy wait);

/// Asks the driver alone, so the answer does not prove that our own kernels would run.
GpuDescription describe_gpu_by_driver(int device);

/// `setup` must outlive the device.
std::unique_ptr<ScriptDevice> open_script_device(const ProcessSetup& setup);

}  // namespace jx
