#pragma once

#include "core/analysis/timeline.hpp"

namespace jx {

/// Every blocking call and all GPU work of the timeline that had ended by then.
Lanes lanes_until(const Timeline& timeline, const Index& index, double end_us);

/// One frame, small enough for a report: where there are many kernels, neighbours in a stream are
/// joined, and of many calls the longest are kept.
Lanes lanes_of_frame(const Timeline& timeline, const Index& index, Span frame);

}  // namespace jx
