#pragma once

#include <utility>

#include "core/analysis/excerpts.hpp"
#include "core/analysis/sums.hpp"

namespace jx {

/// A call or a stretch between calls, with only the times that are its own. What it waits for
/// follows from the steps before it, so steps can be edited and replayed.
struct ReelStep : TimedCall {
  bool is_asleep = false;
  bool ends_frame = false;
  bool is_counted = false;   ///< It is past the excerpt's lead-in.
  bool waits = false;        ///< Its thread is held until all that it depends on has ended.
  bool is_result = false;    ///< It is one of the calls that fetch the frame's result.
  bool ends_result = false;  ///< It is the last of those.
  bool leaves_work = false;  ///< Later work of its thread was still to run when it returned.
  /// The calls round this stretch are further apart than a framework puts them.
  bool is_in_long_gap = false;
  double us = 0;  ///< The thread's time, after any wait.

  double delay_us = 0;  ///< From the call's return to the start of its work on an idle GPU.
  double gap_us = 0;    ///< From the end of the work that it was queued behind to that start.
  double work_us = 0;
  double unsure_us = 0;  ///< Events cannot tell whether the GPU worked for this long too, or idled.
  double likely_us = 0;  ///< The part of that which it likely worked for.
  std::uint32_t pieces = 0;
  std::uint64_t size = 0;  ///< Threads of a kernel, and otherwise bytes.
  Direction direction = Direction::OnDevice;
  bool is_pageable = false;

  bool is_stretch() const { return kind == CallKind::Other && !ends_frame; }
  bool is_launch() const { return kind <= CallKind::GraphLaunch || kind == CallKind::Memset; }
  bool is_sync() const { return kind >= CallKind::SyncStream && kind <= CallKind::SyncDevice; }
  bool copies(Direction way) const { return kind == CallKind::Copy && direction == way; }
  bool crosses() const { return kind == CallKind::Copy && direction != Direction::OnDevice; }
  bool allocates() const {
    return (kind == CallKind::Allocate || kind == CallKind::Free) &&
           (flags & call_flag::kStreamOrdered) == 0;
  }
};

using ReelSteps = std::vector<ReelStep>;

/// An excerpt as steps.
struct Reel {
  std::vector<ReelSteps>
      crews;  ///< The loop's own comes first. The others start again as they end.

  double weight = 0;  ///< The loop's mean frame is the sum of the reels' times, each times this.
};

using Reels = std::vector<Reel>;

inline ReelStep stretch_of(double us, const ReelStep& beside) {
  ReelStep step;
  step.path = beside.path;
  step.is_counted = beside.is_counted;
  step.us = us;
  return step;
}

/// Leaves a stretch of no length, which keeps the call's place.
inline void remove_call(ReelStep& step) {
  const bool ends_result = step.ends_result;
  step = stretch_of(0, step);
  step.ends_result = ends_result;
}

/// The mean for one of the loop's frames of `figure`, which is given each of its own steps.
template <class Figure>
double per_frame(const Reels& reels, Figure figure) {
  double sum = 0;
  for (const Reel& reel : reels) {
    for (const ReelStep& step : reel.crews[0])
      sum += step.is_counted ? reel.weight * static_cast<double>(figure(step)) : 0;
  }
  return sum;
}

/// The same, by path. Paths with none of it are left out.
template <class Figure>
Sums<std::uint32_t> per_path(const Reels& reels, Figure figure) {
  Sums<std::uint32_t> sums;
  for (const Reel& reel : reels) {
    for (const ReelStep& step : reel.crews[0]) {
      const auto value = static_cast<double>(figure(step));
      if (step.is_counted && value > 0) sums[step.path] += reel.weight * value;
    }
  }
  return sums;
}

/// A stretch with a negative time stands for time that the stretches after it are to lose. This
/// takes it from them, up to the next step that `forgives` what is left.
void settle_stretches(ReelSteps& steps, bool (*forgives)(const ReelStep&));

}  // namespace jx
