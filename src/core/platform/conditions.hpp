#pragma once

#include "base/json.hpp"

namespace jx {

/// The 5th, 50th and 95th percentiles, so that one stray sample moves nothing.
struct ClockRange {
  double low_mhz = 0;
  double median_mhz = 0;
  double high_mhz = 0;
};

/// The range is that of the hottest sensor.
struct TemperatureRange {
  int low_celsius = 0;
  int high_celsius = 0;
};

/// What the machine did while something was being timed. What could not be read is unknown.
struct Conditions {
  std::uint64_t samples = 0;
  std::optional<ClockRange> gpu;
  std::optional<ClockRange> cpu;
  std::optional<ClockRange> memory;
  std::optional<TemperatureRange> temperature;
  std::optional<std::vector<std::string>> throttled_by;
  std::optional<std::uint64_t> over_current_events;
};

void map_json(Json& json, ClockRange& range);
void map_json(Json& json, TemperatureRange& range);
void map_json(Json& json, Conditions& conditions);

}  // namespace jx
