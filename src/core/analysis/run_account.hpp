#pragma once

#include "core/analysis/frame_loop.hpp"
#include "core/analysis/idle_effect.hpp"
#include "core/analysis/totals.hpp"

namespace jx {

/// A run's totals as one loop divides them: before it, in its steady state, and after it.
struct LoopAccount {
  Totals before;
  Totals steady;
  Totals after;  ///< Until the next frame ends, which makes it part of the steady state.
  std::optional<LoopSoFar> loop;
  Sample periods_us;
  std::optional<Lanes> median_frame;

  bool is_of(const FoundLoop& found) const {
    return loop && loop->marker.key() == found.marker.key();
  }

  // These two add what ended within `fresh`.
  void add_frames(FoundLoop found, const Timeline& timeline, const Index& index, const Span& fresh);
  void add_totals(const Timeline& timeline, const Span& fresh, double skip_us, int multiprocessors);
};

/// The running totals of one run, by its frame loop. A later loop that lasts takes over, and all
/// before it then counts as start-up, unless the earlier loop comes back.
struct RunAccount : LoopAccount {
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
  void take_up(const FoundLoop& found);
  std::vector<LoopAccount*> accounts();

  std::vector<LoopAccount> displaced_;
};

}  // namespace jx
