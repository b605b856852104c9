#pragma once

#include "core/analysis/visits.hpp"

namespace jx {

/// With fewer steady frames than this, nothing is said about the loop as a whole.
constexpr std::size_t kEnoughFrames = 10;

struct FoundLoop {
  std::size_t marker_line = 0;
  Span steady;                     ///< From the end of one frame to the end of a later one.
  std::vector<double> periods_us;  ///< Of the frames in it.
  double first_frame_us = 0;
};

/// Finds the line that ends each frame, and leaves out the frames that were still warming up.
/// Nothing before `skip_us` counts.
std::optional<FoundLoop> find_frame_loop(const Timeline& timeline, double skip_us);

}  // namespace jx
