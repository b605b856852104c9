#pragma once

#include "core/analysis/frame_passes.hpp"

namespace jx {

struct FoundLoop {
  Marker marker;
  bool is_new = true;           ///< False for one of the loops so far.
  std::vector<double> ends_us;  ///< The start of the first steady frame, and the end of each.
  double first_frame_us = 0;
};

/// Finds what ends each of a crew's frames, and leaves out the frames that were still warming up.
/// `so_far` has its loops in what has left the timeline. The frame loop comes first, if there is
/// one, and then the further frames of the other loops so far.
std::vector<FoundLoop> find_frame_loops(const TimelineView& view, std::uint32_t crew,
                                        const LoopRules& rules,
                                        const std::vector<LoopSoFar>& so_far);

/// The place of the program's main loop among several crews' loops, of which there is at least one.
std::size_t main_loop_of(const std::vector<LoopSoFar>& loops);

}  // namespace jx
