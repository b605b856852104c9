#include "core/changes/copy_edits.hpp"

namespace jx {

void want_copies(const TracedLoop& loop, const std::function<bool(const ReelStep&)>& holds,
                 std::uint64_t divisor, Offer& offer) {
  constexpr double kLeastShare = 0.01;
  Sums<std::pair<Direction, int>> times_us;
  std::map<std::pair<Direction, int>, std::uint64_t> sizes;
  for (const Reel& reel : loop.reels) {
    for (const ReelStep& step : reel.crews[0]) {
      if (!step.crosses() || !holds(step)) continue;
      const std::uint64_t bytes = std::clamp(step.size / divisor, kKiB, kLargestMeasured);
      // Sizes within a factor of two are measured as one.
      const auto key = std::make_pair(step.direction, __builtin_clzll(bytes));
      times_us[key] += reel.weight * (step.us + step.work_us);
      sizes[key] = bytes;
    }
  }
  for (const auto& size : sizes) {
    if (times_us[size.first] > kLeastShare * loop.frame_us)
      offer.wanted.copies.push_back({size.first.first, size.second});
  }
}

void settle_cpu_times(ReelSteps& steps) {
  settle_stretches(steps, [](const ReelStep& step) {
    return step.is_launch() || step.copies(Direction::ToDevice);
  });
}

double likely_part_of(double more_us, const Setting& setting) {
  return more_us * (more_us > 0 ? setting.pick(1, 1, 0.8) : setting.pick(0.2, 0.8, 1));
}

double pin(ReelStep& copy, const Setting& setting) {
  const double old_us = std::max(0.0, copy.us + copy.work_us);
  const auto cost = setting.copy_cost(copy.direction, copy.size);
  copy.us = cost ? cost->pinned_us * setting.pick(1.15, 1, 0.95) : old_us * setting.pick(1, 0.6, 0);
  // A small copy's time is mostly the call's, which stays.
  if (copy.size <= kSmallCopy && cost)
    copy.us = std::clamp(old_us - cost->pageable_us + cost->pinned_us, old_us / 2, old_us);
  copy.work_us = 0;
  copy.is_pageable = false;
  return cost ? likely_part_of(cost->pinned_cpu_us - cost->pageable_cpu_us, setting) : 0;
}

void remove_sync_after(ReelSteps::iterator copy, ReelSteps& steps) {
  const auto next = std::find_if(copy + 1, steps.end(),
                                 [](const ReelStep& step) { return step.kind != CallKind::Other; });
  if (next == steps.end() || !next->is_sync() || next->path != copy->path) return;
  for (auto step = copy + 1; step != next + 1; ++step) {
    if (!step->ends_frame && !step->is_in_long_gap) remove_call(*step);
  }
}

}  // namespace jx
