#pragma once

#include "core/analysis/timeline_view.hpp"

namespace jx {

/// Every stretch, blocking call, range and piece of GPU work of the timeline that had ended by
/// then.
Lanes lanes_until(TimelineView& view, double end_us);

/// One frame, small enough for a report: where there are many kernels, neighbours in a stream are
/// joined, so are stretches that are too short to see, and of many calls the longest are kept.
Lanes lanes_of_frame(TimelineView& view, Span frame);

}  // namespace jx
