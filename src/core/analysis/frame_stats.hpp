#pragma once

#include "base/stats/sample.hpp"
#include "core/analysis/loop_costs.hpp"

namespace jx {

/// A frame that takes this many times the median is slow.
constexpr double kSlowFrame = 1.5;

/// A pause this long is no part of the usual work.
constexpr double kStallUs = 1e6;

/// How long a loop's frames took, and how the late ones differ.
struct FrameStats {
  Sample periods_us;
  std::vector<FrameTimes> series;
  std::uint64_t late_frames = 0;
  double late_us = 0;      ///< What those took beyond the median.
  double stalled_us = 0;   ///< The part of that in frames that stalled.
  ThreadCosts late_costs;  ///< All of their time and GPU work.
  /// Of pairs of neighbouring frames, these lie on either side of the median.
  std::uint64_t swings = 0;
  std::uint64_t pairs = 0;
  std::optional<Lanes> usual_frame;
  std::optional<Lanes> worst_frame;

  /// `ends_us` has the start of the first frame and the end of each. What came before `from_us` has
  /// left the timeline.
  void add(TimelineView& view, std::uint32_t crew, const std::vector<double>& ends_us,
           double from_us);

  /// Adds a later run's.
  FrameStats& operator+=(const FrameStats& other);

  /// Whether a long frame tends to be made up for by a short one, as when a clock sets the pace.
  bool keeps_to_a_clock() const;

 private:
  void add_to_series(const FrameTimes& times);

  std::uint64_t frames_a_point_ = 1;
};

}  // namespace jx
