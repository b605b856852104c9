#pragma once

#include "core/analysis/frame_loop.hpp"
#include "core/analysis/lanes.hpp"

namespace jx {

/// Every blocking call of the run and all its GPU work.
Lanes lanes_of_run(const RunRecording& run);

/// The loop's median frame, small enough for a report: where there are many kernels, neighbours in
/// a stream are joined, and of many calls the longest are kept.
Lanes lanes_of_frame(const Timeline& timeline, const LineIndex& index, const FoundLoop& loop);

}  // namespace jx
