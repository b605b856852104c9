#include "core/platform/conditions.hpp"

namespace jx {

void map_json(Json& json, ClockRange& range) {
  json.field("low_mhz", range.low_mhz);
  json.field("median_mhz", range.median_mhz);
  json.field("high_mhz", range.high_mhz);
}

void map_json(Json& json, TemperatureRange& range) {
  json.field("low_celsius", range.low_celsius);
  json.field("high_celsius", range.high_celsius);
}

void map_json(Json& json, Conditions& conditions) {
  json.field("samples", conditions.samples);
  json.field("gpu", conditions.gpu);
  json.field("cpu", conditions.cpu);
  json.field("memory", conditions.memory);
  json.field("temperature", conditions.temperature);
  json.field("throttled_by", conditions.throttled_by);
  json.field("over_current_events", conditions.over_current_events);
}

}  // namespace jx
