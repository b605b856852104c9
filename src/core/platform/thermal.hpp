#pragma once

#include "base/json.hpp"
#include "core/platform/system_files.hpp"

namespace jx {

/// Whole degrees, which may be below zero.
struct Sensor {
  std::string name;
  int celsius = 0;
  std::optional<int> throttles_at_celsius;  ///< Where the kernel starts to lower a clock.
};

struct Thermal {
  std::vector<Sensor> sensors;  ///< Hottest first.
  /// What is holding a clock down now. Nothing if there is no way to tell.
  std::optional<std::vector<std::string>> throttled_by;
  std::optional<std::uint64_t> over_current_events;  ///< Orin and Thor count these since boot.
};

/// The kernel's thermal zones and cooling devices, found once and read as often as wanted.
class ThermalFiles {
 public:
  explicit ThermalFiles(SystemFiles files);

  Thermal read() const;

 private:
  struct Source {
    std::string name;
    std::string path;
    std::optional<int> throttles_at_celsius = std::nullopt;
  };

  SystemFiles files_;
  std::vector<Source> zones_;
  std::vector<Source> throttles_;
  std::vector<std::string> counters_;
};

void map_json(Json& json, Sensor& sensor);
void map_json(Json& json, Thermal& thermal);

}  // namespace jx
