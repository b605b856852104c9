#pragma once

#include "core/analysis/frame_loop.hpp"
#include "core/analysis/idle_effect.hpp"
#include "core/analysis/totals.hpp"

namespace jx {

/// The running totals of one run: before its frame loop, in the steady state, and after the loop.
/// A later loop that lasts takes over, and all before it then counts as start-up.
struct RunAccount {
  Totals before;
  Totals steady;
  Totals after;  ///< Until the next frame ends, which makes it part of the steady state.
  std::optional<LoopSoFar> loop;
  Sample periods_us;
  std::optional<Lanes> median_frame;
  IdleMeter idle;
  std::optional<Span> whole;  ///< From the first visit or work to the last.
  double added_until_us = 0;

  /// Adds what had ended by `until_us`, which the caller then drops from the timeline. The rest of
  /// the timeline helps to find the loop. Nothing before `skip_us` is steady.
  void add(const Timeline& timeline, const Index& index, double skip_us, double until_us,
           int multiprocessors);

  /// Bounds the memory that the samples take. From here on, medians are those of a sample.
  void thin();

  /// With no loop, makes all after `skip_us` the steady state. Returns the steady state's span.
  Span close(double skip_us);

 private:
  void add_frames(const std::vector<double>& ends_us, const Timeline& timeline, const Index& index);
};

}  // namespace jx
