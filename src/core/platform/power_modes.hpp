#pragma once

#include "base/json.hpp"
#include "core/platform/system_files.hpp"

namespace jx {

struct PowerMode {
  int id = 0;
  std::optional<std::string> name;
};

/// One of nvpmodel's modes, with the caps that its configuration lists.
struct ModeLimits {
  static constexpr std::int64_t kNoCap = INT64_MAX;

  PowerMode mode;
  std::optional<std::int64_t> gpu_hz;
  std::optional<std::int64_t> memory_hz;
  std::optional<std::int64_t> cpu_khz;  ///< The fastest cluster's cap.
  int cpus = 0;                         ///< The number of CPUs that the mode lists as online.
};

struct PowerModes {
  std::optional<PowerMode> current;
  std::vector<ModeLimits> all;
};

PowerModes read_power_modes(const SystemFiles& files);

/// The current mode if no other is plainly faster, and otherwise the fastest. A mode's number says
/// nothing: 0 is the fastest on a Nano, and below the default on an Orin Nano Super. Nothing if the
/// configuration cannot tell.
std::optional<PowerMode> fastest_mode(const PowerModes& modes);

/// "MAXN_SUPER (mode 2)"
std::string mode_phrase(const PowerMode& mode);

void map_json(Json& json, PowerMode& mode);

}  // namespace jx
