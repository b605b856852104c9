#pragma once

#include <tuple>

#include "core/analysis/timeline.hpp"

namespace jx {

/// With fewer steady frames than this, nothing is said about the loop as a whole.
constexpr std::size_t kEnoughFrames = 10;

/// One kind of call that a thread comes back to at one line, and that may end each frame. A line
/// such as `model(frame)` can make several kinds.
struct Marker {
  std::uint32_t line = 0;
  std::uint32_t thread = 0;
  unsigned kinds = 0;
  Direction direction = Direction::OnDevice;
  bool is_small_copy = false;

  // These two are medians, so that one slow pass cannot make a line important.
  double blocked_us = 0;
  double period_us = 0;
  bool runs_kernels = false;

  auto key() const { return std::make_tuple(line, thread, kinds, direction, is_small_copy); }
};

/// The loop as far as it has been added up.
struct LoopSoFar {
  Marker marker;
  Span steady;  ///< From the end of one frame to the end of a later one.
  std::uint64_t frames = 0;
  double first_frame_us = 0;
};

struct FoundLoop {
  Marker marker;
  bool is_new = true;           ///< False for one of the loops so far.
  std::vector<double> ends_us;  ///< The start of the first steady frame, and the end of each.
  double first_frame_us = 0;
};

/// Finds the line that ends each frame, and leaves out the frames that were still warming up.
/// Nothing before `skip_us` counts. `so_far` has the loops in what has left the timeline. The frame
/// loop comes first, if there is one, and then the further frames of the other loops so far.
std::vector<FoundLoop> find_frame_loops(const Timeline& timeline, double skip_us,
                                        const std::vector<LoopSoFar>& so_far);

}  // namespace jx
