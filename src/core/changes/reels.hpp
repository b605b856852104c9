#pragma once

#include "core/changes/step.hpp"

namespace jx {

/// Takes the waits out of the excerpts' times. `frame_us` is the loop's mean frame over all its
/// runs, which the reels' weights are set to give.
Reels reels_of(const Excerpts& excerpts, double frame_us, bool timed_by_events);

/// Marks the calls that fetch each frame's result: the last wait in the source, and those just
/// before it.
void mark_results(Reels& reels, const Index& index);

}  // namespace jx
