#pragma once

#include <list>

#include "core/analysis/excerpts.hpp"
#include "core/analysis/frame_loop.hpp"
#include "core/analysis/frame_stats.hpp"
#include "core/analysis/totals.hpp"

namespace jx {

/// A run's totals as one loop divides them: before it, in its steady state, and after it.
struct LoopAccount {
  Totals before;
  Totals steady;
  Totals after;  ///< Until the next frame ends, which makes it part of the steady state.
  std::optional<LoopSoFar> loop;
  FrameStats frames;
  Excerpts excerpts;
  bool was_prepared = false;  ///< It has no loop, and a loop that only prepared is left out.
  Span span;                  ///< Of the steady state, once the run is closed.

  bool is_of(const Marker& marker) const { return loop && loop->marker.key() == marker.key(); }

  // These two add what ended within `fresh`.
  void add_frames(FoundLoop found, TimelineView& view, const Span& fresh);
  void add_totals(TimelineView& view, const Span& fresh, double skip_us, int multiprocessors);

  /// Bounds the memory that the samples take. From here on, medians are those of a sample.
  void thin();

  /// Whether the loop only sets up, or warms up, for a pass that comes after it.
  bool only_prepares() const;
};

/// The running totals of one run, by each crew's frame loop. A crew's later loop that lasts takes
/// over, and all before it then counts as start-up, unless the earlier loop comes back.
class RunAccount {
 public:
  /// Adds what had ended by `until_us`, which the caller then drops from the timeline. The rest of
  /// the timeline helps to find the loops.
  void add(TimelineView& view, const LoopRules& rules, double until_us, int multiprocessors);

  void thin();

  /// The main loop comes first, and then those that ran beside it. With no loop there is one
  /// account, whose steady state is all that came after `skip_us` and any preparation.
  std::vector<LoopAccount> close(double skip_us);

 private:
  void add_loops_of(std::uint32_t crew, TimelineView& view, const LoopRules& rules,
                    const Span& fresh);
  void take_up(const FoundLoop& found);
  LoopAccount without_loop(LoopAccount account, double from_us) const;

  LoopAccount loopless_;
  std::list<LoopAccount> loops_;
  std::map<std::uint32_t, Marker> current_;  // by crew
  std::optional<Span> whole_;                // From the first visit or work to the last.
  double added_until_us_ = 0;
};

}  // namespace jx
