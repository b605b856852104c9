// The changes to a loop's copies.

#include "base/units.hpp"
#include "core/analysis/loop_summary.hpp"
#include "core/changes/offer.hpp"

namespace jx {
namespace {

constexpr std::uint64_t kSmallCopy = 64 * kKiB;
constexpr std::uint64_t kLargeCopy = 256 * kKiB;
constexpr std::uint64_t kLargestMeasured = 32 * kMiB;
constexpr Id kFirstOwnEvent = 1;  // No event of the program's is at this address, or the next.

/// Asks for the costs of the sizes that take a share of the frame, within a factor of two.
template <class Holds>
void want_copies(const TracedLoop& loop, Holds holds, std::uint64_t divisor, Offer& offer) {
  constexpr double kLeastShare = 0.01;
  Sums<std::pair<Direction, int>> times_us;
  std::map<std::pair<Direction, int>, std::uint64_t> sizes;
  for (const Reel& reel : loop.reels) {
    for (const ReelStep& step : reel.crews[0]) {
      if (!step.crosses() || !holds(step)) continue;
      const std::uint64_t bytes = std::clamp(step.size / divisor, kKiB, kLargestMeasured);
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

/// The CPU's read follows a download, and its write comes before an upload.
void add_with_cpu_time(const ReelStep& copy, double more_us, ReelSteps& steps) {
  steps.push_back(copy);
  steps.insert(steps.end() - (copy.direction == Direction::ToHost ? 0 : 1),
               stretch_of(more_us, copy));
}

/// A quicker read can shorten only the code that comes before the next frame's work.
void settle_cpu_times(ReelSteps& steps) {
  settle_stretches(steps, [](const ReelStep& step) {
    return step.is_launch() || step.copies(Direction::ToDevice);
  });
}

/// The program may not touch every byte, so a saving is less sure than a cost.
double likely_part_of(double more_us, const Setting& setting) {
  return more_us * (more_us > 0 ? setting.pick(1, 1, 0.8) : setting.pick(0.2, 0.8, 1));
}

/// Makes it a blocking copy with pinned memory. Returns how much longer the CPU takes over its
/// bytes.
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

void unblock(ReelStep& copy, const Setting& setting) {
  if (!copy.waits) return;
  copy.waits = false;
  copy.work_us += std::max(0.0, copy.us - setting.launch_us());
  copy.us = setting.launch_us();
}

/// The sync that only ends this copy, as in PyTorch's `.cpu()`, or the end of the steps.
ReelSteps::iterator sync_after(ReelSteps::iterator copy, ReelSteps::iterator end) {
  const auto next = std::find_if(copy + 1, end,
                                 [](const ReelStep& step) { return step.kind != CallKind::Other; });
  return next != end && next->is_sync() && next->path == copy->path ? next : end;
}

void remove_sync_after(ReelSteps::iterator copy, ReelSteps& steps) {
  if (const auto sync = sync_after(copy, steps.end()); sync != steps.end()) remove_call(*sync);
}

void overlap(Reel& reel, const Setting& setting) {
  ReelSteps old = std::exchange(reel.crews[0], {});
  ReelSteps& steps = reel.crews[0];
  Id frames = 0;
  double read_us = 0;
  ReelStep enqueued;
  for (auto step = old.begin(); step != old.end(); ++step) {
    const bool is_result = step->is_result;
    if (step->is_launch() || step->kind == CallKind::Copy) enqueued = *step;
    if (step->copies(Direction::ToDevice) || (is_result && step->crosses())) {
      const double cpu_us = step->is_pageable ? pin(*step, setting) : 0;
      if (is_result) read_us += cpu_us;
      if (!is_result) steps.push_back(stretch_of(cpu_us, *step));
      if (!is_result) remove_sync_after(step, old);
      unblock(*step, setting);
    }
    if (!is_result || !step->is_sync()) steps.push_back(*step);
    if (!step->ends_result || enqueued.kind == CallKind::Other) continue;
    ReelStep event = stretch_of(setting.launch_us() / 2 + setting.framework_us(), *step);
    event.context = enqueued.context;
    event.stream = enqueued.stream;
    event.thread = enqueued.thread;
    event.flags = enqueued.flags & call_flag::kNonBlocking;
    for (const CallKind kind : {CallKind::RecordEvent, CallKind::SyncEvent}) {
      event.kind = kind;
      event.waits = kind == CallKind::SyncEvent;
      event.event = kFirstOwnEvent + (event.waits ? ++frames : frames) % 2;
      steps.push_back(event);
    }
    steps.push_back(stretch_of(std::exchange(read_us, 0), *step));
  }
  settle_cpu_times(steps);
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
      ReelSteps& steps = reel.crews[0];
      std::vector<ReelSteps::iterator> copies;
      for (auto step = steps.begin(); step != steps.end(); ++step) {
        if (is_batched(*step)) copies.push_back(step);
        if (step->ends_frame) batch(std::exchange(copies, {}), paths, setting, steps);
      }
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

void offer_overlap(const TracedLoop& loop, std::vector<Offer>& offers) {
  const Sums<std::uint32_t> paths = per_path(loop.reels, [](const ReelStep& step) {
    return step.is_result && step.waits && !step.leaves_work ? 1 + step.size : 0;
  });
  const double overlapped = per_frame(
      loop.reels, [](const ReelStep& step) { return step.is_result && step.leaves_work; });
  const double launches =
      per_frame(loop.reels, [](const ReelStep& step) { return step.is_launch(); });
  const double own_events = per_frame(loop.reels, [](const ReelStep& step) {
    return step.is_result && step.kind == CallKind::SyncEvent;
  });
  if (paths.empty() || overlapped > 0.1 || launches <= 0 || own_events > 0.5) return;
  // In a shared stream, a second frame in flight would only take the other loop's turn.
  if (loop.shares_stream) return;
  const auto is_moved = [](const ReelStep& step) {
    return step.is_pageable && (step.is_result || step.direction == Direction::ToDevice);
  };
  const bool downloads = per_frame(loop.reels, [](const ReelStep& step) {
                           return step.is_result && step.crosses();
                         }) > 0;
  Offer offer{ChangeId::Overlap, downloads ? "" : "in place", paths.greatest().first, overlap};
  want_copies(loop, is_moved, 1, offer);
  const Sums<std::uint32_t> uploads =
      per_path(loop.reels, [](const ReelStep& step) { return step.copies(Direction::ToDevice); });
  add_waits_as_obstacles(
      loop.reels, Remark::StillWaits,
      [](const ReelStep& step) { return !step.copies(Direction::ToDevice); }, offer);
  offer.obstacles.erase(
      std::remove_if(offer.obstacles.begin(), offer.obstacles.end(),
                     [&](const auto& obstacle) { return uploads.count(obstacle.second) != 0; }),
      offer.obstacles.end());
  for (const auto& path : per_path(loop.reels, [](const ReelStep& step) {
         return step.copies(Direction::ToDevice) && (step.waits || step.is_pageable);
       })) {
    offer.obstacles.emplace_back(Remark::UploadToo, path.first);
  }
  if (downloads && loop.device.pinned_is_cpu_uncached())
    offer.obstacles.emplace_back(Remark::UncachedRead, offer.path);
  offers.push_back(offer);
}

}  // namespace jx
