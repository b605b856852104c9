#pragma once

#include "gpu/cuda/stream.hpp"

namespace jx {

/// Places events on the host's clock, to within a few microseconds.
///
/// An event recorded on an idle stream happens between the call that records it and the query
/// that first sees it. The narrowest of a few such brackets is the anchor. The two clocks drift
/// apart, so make one just after the events that it is to place.
class EventClock {
 public:
  /// Blocks, spinning whatever the wait policy: a wake-up would widen the bracket.
  explicit EventClock(cudaStream_t idle_stream);

  /// The result is on now_us()'s clock. `event` must have happened.
  double host_us(const Event& event) const { return anchor_us_ - anchor_.us_since(event); }

 private:
  Event anchor_;
  double anchor_us_ = 0;
};

}  // namespace jx
