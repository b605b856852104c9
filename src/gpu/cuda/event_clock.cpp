#include "gpu/cuda/event_clock.hpp"

#include <limits>
#include <utility>

#include "base/os/clock.hpp"

namespace jx {

EventClock::EventClock(cudaStream_t idle_stream) {
  constexpr int kBrackets = 5;
  Event trial;
  double narrowest_us = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kBrackets; ++i) {
    const double before_us = now_us();
    trial.record(idle_stream);
    while (!trial.has_happened()) {
    }
    const double width_us = now_us() - before_us;
    if (width_us >= narrowest_us) continue;
    narrowest_us = width_us;
    anchor_us_ = before_us + width_us / 2;
    std::swap(anchor_, trial);
  }
}

}  // namespace jx
