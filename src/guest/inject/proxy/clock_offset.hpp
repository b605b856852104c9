#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace jx::inject {

/// What to add to the GPU's clock to get the host's, in nanoseconds.
///
/// Nobody tells us. But an event happens after the host began to record it, and before the host
/// knew of it. The first bound is within microseconds where the stream was idle, and the second
/// where the host was waiting. The offset follows whichever is nearer, as fast as two clocks can
/// drift apart.
class ClockOffset {
 public:
  void add_event(double gpu_ns, double recorded_ns, double known_ns) {
    least_ = std::max(least_, recorded_ns - gpu_ns);
    most_ = std::min(most_, known_ns - gpu_ns);
  }

  /// The offset for the events that have been added since the last call, of which there is one.
  double settle(double now_ns) {
    constexpr double kMostDrift = 1e-4;
    const double least = std::exchange(least_, -HUGE_VAL);
    const double most = std::exchange(most_, HUGE_VAL);
    const double was = offset_.value_or(least);
    const double step = kMostDrift * (now_ns - std::exchange(settled_at_ns_, now_ns));
    const double nearer = was - least <= most - was ? least : most;
    offset_ = std::min(most, std::max(least, std::clamp(nearer, was - step, was + step)));
    return *offset_;
  }

 private:
  double least_ = -HUGE_VAL;
  double most_ = HUGE_VAL;
  std::optional<double> offset_;
  double settled_at_ns_ = 0;
};

}  // namespace jx::inject
