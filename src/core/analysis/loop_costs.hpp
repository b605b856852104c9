#pragma once

#include "core/analysis/loop_summary.hpp"
#include "core/analysis/sums.hpp"
#include "core/analysis/timeline_view.hpp"

namespace jx {

/// What a thread or a crew did over some time.
struct ThreadCosts {
  Sums<std::uint32_t, Cost> by_path;
  Sums<std::uint32_t> woken_us;  ///< Its sleep, by the thread that ended it.

  /// Adds all of `span`, which must have an end. Time that nothing was seen of counts as asleep.
  void add_time(const ThreadTime& time, const Span& span);

  /// Adds the launches and the GPU work that were issued within `span`.
  void add_issued(const std::vector<Issue>& issues, const Span& span);

  Cost whole() const;
  ThreadCosts& operator+=(const ThreadCosts& other);
};

/// What a loop's crew did and started over some time, and what it was held up by.
struct LoopCosts : ThreadCosts {
  Sums<std::uint32_t, Cost> ranges;         ///< By name. All of a range's time is in `cpu_us`.
  Sums<std::uint32_t, ThreadCosts> wakers;  ///< The threads that woke it, and those that woke them.
  /// Its wait behind another crew's work in its own stream, by its line and by that crew.
  Sums<std::pair<std::uint32_t, std::uint32_t>> shared_us;
  std::set<std::uint32_t> threads;
  double unseen_us = 0;
  double paused_us = 0;  ///< How much longer some runs of its kernels took than their quickest.
  bool is_sampled = false;

  void add(TimelineView& view, std::uint32_t crew, const Span& span);
  LoopCosts& operator+=(const LoopCosts& other);
};

}  // namespace jx
