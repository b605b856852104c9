// The changes that make a loop's copies fewer, smaller or quicker.

#include "base/units.hpp"
#include "core/analysis/loop_summary.hpp"
#include "core/changes/copy_edits.hpp"

namespace jx {
namespace {

constexpr std::uint64_t kLargeCopy = 256 * kKiB;

/// The CPU's read follows a download, and its write comes before an upload.
void add_with_cpu_time(const ReelStep& copy, double more_us, ReelSteps& steps) {
  steps.push_back(copy);
  steps.insert(steps.end() - (copy.direction == Direction::ToHost ? 0 : 1),
               stretch_of(more_us, copy));
}

/// Of one frame's small copies, the first upload or the last download is left, and moves them all.
void batch(const std::vector<ReelSteps::iterator>& copies, const Sums<std::uint32_t>& paths,
           const Setting& setting, ReelSteps& steps) {
  if (copies.size() < 2) return;
  const auto kept = copies[0]->direction == Direction::ToHost ? copies.back() : copies.front();
  double saved_us = 0;
  for (auto step = copies.front(); step != copies.back(); ++step) {
    if (step->is_launch()) saved_us = kSlowestCallUs;  // The rest of this gap is the launch's.
    if (step->kind == CallKind::Copy) saved_us = 0;
    if (!step->is_stretch() || step->is_asleep || paths.count(step->path) == 0) continue;
    const double us = std::min(step->us * setting.pick(0.8, 0.95, 1), kSlowestCallUs - saved_us);
    step->us -= us;
    saved_us += us;
  }
  for (const auto copy : copies) {
    if (copy == kept) continue;
    kept->size += copy->size;
    remove_sync_after(copy, steps);
    remove_call(*copy);
  }
  const auto cost = setting.copy_cost(kept->direction, kept->size);
  if (cost) kept->us = std::max(kept->us, kept->is_pageable ? cost->pageable_us : cost->pinned_us);
  // The pieces may first have to be gathered.
  kept->us += setting.pick(2, 1, 0) * (setting.launch_us() + setting.framework_us());
}

template <class Holds>
void batch_each_frame(ReelSteps& steps, Holds is_batched, const Sums<std::uint32_t>& paths,
                      const Setting& setting) {
  std::vector<ReelSteps::iterator> copies;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (is_batched(*step)) copies.push_back(step);
    if (step->ends_frame) batch(std::exchange(copies, {}), paths, setting, steps);
  }
}

void narrow(Reel& reel, const Setting& setting) {
  ReelSteps& steps = reel.crews[0];
  for (ReelStep copy : std::exchange(steps, {})) {
    if (!copy.copies(Direction::ToHost) || copy.narrows_by <= 1 || copy.size < kLargeCopy) {
      steps.push_back(copy);
      continue;
    }
    const auto wide = setting.copy_cost(Direction::ToHost, copy.size);
    copy.size /= copy.narrows_by;
    const auto narrow = setting.copy_cost(Direction::ToHost, copy.size);
    double share = 1.0 / copy.narrows_by;
    double read_us = 0;
    if (wide && narrow) {
      const auto us = copy.is_pageable ? &CopyCost::pageable_us : &CopyCost::pinned_us;
      const auto cpu_us = copy.is_pageable ? &CopyCost::pageable_cpu_us : &CopyCost::pinned_cpu_us;
      share = std::min(1.0, (*narrow).*us / std::max((*wide).*us, 1e-3));
      read_us = likely_part_of((*narrow).*cpu_us - (*wide).*cpu_us, setting);
    }
    copy.us *= copy.waits ? share : 1;
    copy.work_us *= share;
    steps.push_back(stretch_of(setting.launch_us() + setting.framework_us(), copy));
    add_with_cpu_time(copy, read_us, steps);
  }
  settle_cpu_times(steps);
}

}  // namespace

void offer_batch_copies(const TracedLoop& loop, std::vector<Offer>& offers) {
  constexpr double kFewestOnLine = 2.5;
  for (const Direction way : {Direction::ToHost, Direction::ToDevice}) {
    const auto is_small = [=](const ReelStep& step) {
      return step.copies(way) && step.size <= kSmallCopy;
    };
    Offer offer{ChangeId::BatchCopies, way == Direction::ToHost ? "" : "upload"};
    Sums<std::uint32_t> paths;
    for (const auto& path : per_path(loop.reels, is_small)) {
      if (path.second >= kFewestOnLine) offer.count += paths[path.first] = path.second;
    }
    if (paths.empty()) continue;
    place_offer(paths, offer);
    offer.direction = way;
    const auto is_batched = [=](const ReelStep& step) {
      return is_small(step) && paths.count(step.path) != 0;
    };
    const double bytes = per_frame(
        loop.reels, [&](const ReelStep& step) { return is_batched(step) ? step.size : 0; });
    if (bytes > kSmallCopy)
      offer.wanted.copies = {{way, std::min(static_cast<std::uint64_t>(bytes), kLargestMeasured)}};
    offer.edit = [=](Reel& reel, const Setting& setting) {
      batch_each_frame(reel.crews[0], is_batched, paths, setting);
    };
    offers.push_back(offer);
  }
}

void offer_narrower_result(const TracedLoop& loop, std::vector<Offer>& offers) {
  const auto is_wide = [](const ReelStep& step) {
    return step.copies(Direction::ToHost) && step.narrows_by > 1 && step.size >= kLargeCopy;
  };
  const Sums<std::uint32_t> paths =
      per_path(loop.reels, [&](const ReelStep& step) { return is_wide(step) ? step.size : 0; });
  if (paths.empty()) return;
  const bool is_argmax = per_frame(loop.reels, [&](const ReelStep& step) {
                           return is_wide(step) && step.narrows_by > 4;
                         }) > 0;
  Offer offer{ChangeId::NarrowerResult, is_argmax ? "argmax" : "", 0, narrow};
  place_offer(paths, offer);
  offer.direction = Direction::ToHost;
  want_copies(loop, is_wide, 1, offer);
  want_copies(loop, is_wide, is_argmax ? 8 : 4, offer);
  offers.push_back(offer);
}

void offer_pin(const TracedLoop& loop, std::vector<Offer>& offers) {
  for (const Direction way : {Direction::ToHost, Direction::ToDevice}) {
    // Nobody pins the memory of an `.item()`.
    const auto is_pageable = [=](const ReelStep& step) {
      return step.copies(way) && step.is_pageable && step.size >= kKiB;
    };
    const Sums<std::uint32_t> paths = per_path(
        loop.reels, [&](const ReelStep& step) { return is_pageable(step) ? step.us + 1e-3 : 0; });
    if (paths.empty() || (way == Direction::ToHost && loop.device.pinned_is_cpu_uncached()))
      continue;
    Offer offer{ChangeId::Pin, way == Direction::ToHost ? "" : "upload"};
    place_offer(paths, offer);
    offer.direction = way;
    want_copies(loop, is_pageable, 1, offer);
    offer.edit = [=](Reel& reel, const Setting& setting) {
      for (ReelStep step : std::exchange(reel.crews[0], {})) {
        if (is_pageable(step)) {
          const double cpu_us = pin(step, setting);
          add_with_cpu_time(step, cpu_us, reel.crews[0]);
        } else {
          reel.crews[0].push_back(step);
        }
      }
      settle_cpu_times(reel.crews[0]);
    };
    offers.push_back(offer);
  }
}

}  // namespace jx
