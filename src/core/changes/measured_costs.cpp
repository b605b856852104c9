#include "core/changes/measured_costs.hpp"

namespace jx {
namespace {

/// A damaged recording must not make a prediction overflow.
constexpr double kLongestUs = 1e9;

}  // namespace

void map_json(Json& json, CallCosts& costs) {
  for (const auto& cost : kCallCosts) json.field(cost.first, costs.*cost.second, 0, kLongestUs);
}

void map_json(Json& json, TracerCosts& costs) {
  json.field("untraced", costs.untraced);
  json.field("traced", costs.traced);
  json.field("recorded_launch_us", costs.recorded_launch_us, 0, kLongestUs);
  json.field("recorded_kernel_us", costs.recorded_kernel_us, 0, kLongestUs);
}

void map_json(Json& json, CopyCost& cost) {
  json.field("direction", cost.direction);
  json.field("bytes", cost.bytes, 1, 1e12);
  json.field("pageable_us", cost.pageable_us, 0, kLongestUs);
  json.field("pinned_us", cost.pinned_us, 0, kLongestUs);
  json.field("pageable_cpu_us", cost.pageable_cpu_us, 0, kLongestUs);
  json.field("pinned_cpu_us", cost.pinned_cpu_us, 0, kLongestUs);
}

void map_json(Json& json, MeasuredCosts& costs) {
  json.field("calls", costs.calls);
  json.field("copies", costs.copies);
  json.field("took_us", costs.took_us);
  json.field("failure", costs.failure);
}

void map_json(Json& json, WantedCosts& wanted) {
  json.field("calls", wanted.calls);
  json.field("copies", wanted.copies);
}

}  // namespace jx
