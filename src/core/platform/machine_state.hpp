#pragma once

#include "core/platform/clocks.hpp"
#include "core/platform/power_modes.hpp"
#include "core/platform/thermal.hpp"

namespace jx {

/// What a machine is doing at one moment, beyond what Board says that it is.
struct MachineState {
  std::optional<std::string> cuda_toolkit;  ///< The version in /usr/local/cuda.
  std::vector<PowerMode> power_modes;
  std::optional<PowerMode> fastest_power_mode;
  Clocks clocks;
  Thermal thermal;
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::uint64_t> available_bytes;
};

/// Reads the files alone, and leaves the GPU untouched.
MachineState read_machine_state(const SystemFiles& files);

void map_json(Json& json, MachineState& state);

}  // namespace jx
