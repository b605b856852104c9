#include "core/platform/thermal.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

constexpr const char* kThermalFolder = "/sys/class/thermal";

/// A sensor that is switched off reads -256.
std::optional<int> celsius_in(const SystemFiles& files, const std::string& path) {
  const auto thousandths = files.number(path);
  if (!thousandths || *thousandths < -60000 || *thousandths > 150000) return std::nullopt;
  return static_cast<int>(std::lround(static_cast<double>(*thousandths) / 1000));
}

/// Fans and the hot-surface alert are cooling devices too, and slow nothing.
bool lowers_a_clock(const std::string& type) {
  const std::vector<std::string> marks = {"cpufreq", "devfreq", "-balanced", "-throttle-alert"};
  return std::any_of(marks.begin(), marks.end(),
                     [&](const std::string& mark) { return type.find(mark) != std::string::npos; });
}

/// The zone's lowest trip point that is bound to such a device.
std::optional<int> throttling_point(const SystemFiles& files, const std::string& zone) {
  std::optional<int> lowest;
  for (const std::string& device : files.numbered(zone, "cdev")) {
    if (!lowers_a_clock(files.label(device + "/type").value_or(""))) continue;
    const auto trip = files.number(device + "_trip_point");
    const auto at = celsius_in(files, strf("{}/trip_point_{}_temp", zone, trip.value_or(-1)));
    if (at > 0) lowest = std::min(*at, lowest.value_or(*at));
  }
  return lowest;
}

}  // namespace

ThermalFiles::ThermalFiles(SystemFiles files) : files_(std::move(files)) {
  for (const std::string& zone : files_.numbered(kThermalFolder, "thermal_zone")) {
    const auto type = files_.label(zone + "/type");
    // The power controller's reads a constant 100.
    if (!type || starts_with(*type, "PMIC")) continue;
    zones_.push_back({*type, zone + "/temp", throttling_point(files_, zone)});
  }
  for (const std::string& device : files_.numbered(kThermalFolder, "cooling_device")) {
    const std::string type = files_.label(device + "/type").value_or("");
    if (lowers_a_clock(type)) throttles_.push_back({type, device + "/cur_state"});
  }
  for (const std::string& monitor : files_.numbered("/sys/class/hwmon", "hwmon")) {
    if (files_.uncaptured_text(monitor + "/name") != "soctherm_oc") continue;
    files_.capture(monitor + "/name", "soctherm_oc");
    for (const int alarm : {1, 2, 3})
      counters_.push_back(strf("{}/oc{}_event_cnt", monitor, alarm));
  }
}

Thermal ThermalFiles::read() const {
  Thermal thermal;
  for (const Source& zone : zones_) {
    if (const auto celsius = celsius_in(files_, zone.path)) {
      thermal.sensors.push_back({zone.name, *celsius, zone.throttles_at_celsius});
    }
  }
  sort_by(thermal.sensors, [](const Sensor& sensor) { return -sensor.celsius; });
  for (const Source& throttle : throttles_) {
    const std::int64_t state = files_.number(throttle.path).value_or(-1);
    if (state >= 0 && !thermal.throttled_by) thermal.throttled_by.emplace();
    if (state > 0) thermal.throttled_by->push_back(throttle.name);
  }
  for (const std::string& counter : counters_) {
    const std::int64_t events = files_.number(counter).value_or(-1);
    if (events < 0 || events > UINT32_MAX) continue;
    thermal.over_current_events =
        thermal.over_current_events.value_or(0) + static_cast<std::uint64_t>(events);
  }
  return thermal;
}

void map_json(Json& json, Sensor& sensor) {
  json.field("name", sensor.name);
  json.field("celsius", sensor.celsius);
  json.field("throttles_at_celsius", sensor.throttles_at_celsius);
}

void map_json(Json& json, Thermal& thermal) {
  json.field("sensors", thermal.sensors);
  json.field("throttled_by", thermal.throttled_by);
  json.field("over_current_events", thermal.over_current_events);
}

}  // namespace jx
