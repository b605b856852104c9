#pragma once

#include <functional>

#include "output/report/doctor_report.hpp"
#include "output/report/trace_report.hpp"

namespace jx {

/// Each probe of this machine's own GPU throws an Error that says why the GPU cannot be used.
struct GpuProbes {
  std::function<GpuDescription()> describe;
  /// Runs a tiny program under "trace" or "check", and says what that proved.
  std::function<std::string(const std::string& command, Way way)> prove;
  /// Adds what the driver knows and the files do not.
  std::function<void(MachineState&)> add_state;
  std::optional<std::string> cuda_runtime;  ///< The build's runtime is known without a GPU.
  /// Says which TensorRT `bench --model` would use. It needs no GPU, and throws NoTensorRt.
  std::function<std::string()> find_tensorrt = {};
};

/// With no `probes`, the files alone are read, and all that concerns the GPU is unknown.
DoctorReport examine(const SystemFiles& files, const std::optional<GpuProbes>& probes);

}  // namespace jx
