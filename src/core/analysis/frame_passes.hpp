#pragma once

#include <tuple>

#include "core/analysis/timeline_view.hpp"

namespace jx {

/// With fewer steady frames than this, nothing is said about the loop as a whole.
constexpr std::size_t kEnoughFrames = 10;
constexpr std::size_t kFewestPasses = 3;

/// An inner loop with more passes than this is the frame loop itself, as over a video's frames.
constexpr std::size_t kMostPassesInFrame = 8;

/// One kind of call that a crew comes back to at one line, and that may end each frame. A line
/// such as `model(frame)` can make several kinds.
struct Marker {
  std::uint32_t line = 0;
  std::uint32_t crew = 0;
  unsigned kinds = 0;
  Direction direction = Direction::OnDevice;
  bool is_small_copy = false;
  std::uint32_t stack = 0;  ///< If it is not 0, only the calls with this stack count.
  bool is_named = false;    ///< The user chose it, and so the rest of the key is empty.

  std::uint32_t path = 0;  ///< Of one of its passes.
  // These two are medians, so that one slow pass cannot make a line important.
  double blocked_us = 0;
  double period_us = 0;
  bool runs_kernels = false;

  auto key() const {
    if (is_named) return std::make_tuple(0U, crew, 0U, Direction::OnDevice, true, 0U);
    return std::make_tuple(line, crew, kinds, direction, is_small_copy, stack);
  }
};

/// The loop as far as it has been added up.
struct LoopSoFar {
  Marker marker;
  Span steady;  ///< From the end of one frame to the end of a later one.
  std::uint64_t frames = 0;
  double first_frame_us = 0;
};

/// A marker, and its passes. Visits with nothing between them are one pass, as when results are
/// read one by one.
struct Candidate {
  Marker marker;
  std::vector<double> pass_ends_us = {};
  std::vector<double> blocked_us = {};
  std::vector<std::uint32_t> paths = {};
  const LoopSoFar* so_far = nullptr;     ///< The passes that have left the timeline, if any.
  std::optional<double> middle_us = {};  ///< Of the loop, where only its last pass is here.

  std::size_t passes() const { return pass_ends_us.size(); }
  double all_passes() const {
    return static_cast<double>(passes() + (so_far != nullptr ? so_far->frames : 0));
  }
  double weight_us() const { return marker.blocked_us * all_passes(); }
  double span_us() const { return marker.period_us * all_passes(); }

  void add_pass(double end_us, double call_us, std::uint32_t path);
};

/// What the user has said about the loop.
struct LoopRules {
  double skip_us = 0;                    ///< Nothing before this counts.
  std::optional<std::string> frame_end;  ///< An NVTX range's name, "FILE:LINE" or "LINE".
};

std::vector<double> gaps_between(const std::vector<double>& ends_us);

/// Whether `outer` comes once for every few passes of `inner`, and always the same number.
bool comes_once_in_few(const Candidate& outer, const Candidate& inner);

/// Whether one of the path's lines is the one that the user means.
bool path_has_line(const Index& index, std::uint32_t path, const std::string& name);

/// Each marker that the crew passes a few times, and each of `so_far`.
std::vector<Candidate> candidates_of(const TimelineView& view, std::uint32_t crew,
                                     const LoopRules& rules, const std::vector<LoopSoFar>& so_far);

}  // namespace jx
