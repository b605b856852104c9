// The change that keeps a second frame in flight.

#include "core/changes/copy_edits.hpp"

namespace jx {
namespace {

constexpr Id kFirstOwnEvent = 1;  // No event of the program's is at this address, or the next.

void unblock(ReelStep& copy, const Setting& setting) {
  if (!copy.waits) return;
  copy.waits = false;
  const double call_us = std::min(copy.us, 0.7 * setting.launch_us());
  copy.work_us += copy.us - call_us;
  copy.us = call_us;
}

/// Records this frame's event behind `enqueued`, and waits for the last frame's.
void add_events(Id frame, const ReelStep& enqueued, const Setting& setting, ReelSteps& steps) {
  ReelStep event = stretch_of(setting.launch_us() / 2 + setting.framework_us(), enqueued);
  event.context = enqueued.context;
  event.stream = enqueued.stream;
  event.thread = enqueued.thread;
  event.flags = enqueued.flags & call_flag::kNonBlocking;
  event.kind = CallKind::RecordEvent;
  event.event = kFirstOwnEvent + frame % 2;
  steps.push_back(event);
  event.kind = CallKind::SyncEvent;
  event.event = kFirstOwnEvent + (frame + 1) % 2;
  event.waits = true;
  steps.push_back(event);
}

void overlap(Reel& reel, const Setting& setting) {
  ReelSteps old = std::exchange(reel.crews[0], {});
  ReelSteps& steps = reel.crews[0];
  const auto pin_and_unblock = [&](ReelStep& copy) {
    const double cpu_us = copy.is_pageable ? pin(copy, setting) : 0;
    unblock(copy, setting);
    return cpu_us;
  };
  Id frames = 0;
  double read_us = 0;
  std::optional<ReelStep> enqueued;
  for (auto step = old.begin(); step != old.end(); ++step) {
    if (step->is_launch() || step->kind == CallKind::Copy) enqueued = *step;
    if (step->copies(Direction::ToDevice)) {
      steps.push_back(stretch_of(pin_and_unblock(*step), *step));
      remove_sync_after(step, old);
    } else if (step->is_result && step->crosses()) {
      read_us += pin_and_unblock(*step);
      remove_sync_after(step, old);
    }
    if (!step->is_result || !step->is_sync()) steps.push_back(*step);
    if (!step->ends_result || !enqueued) continue;
    add_events(frames++, *enqueued, setting, steps);
    steps.push_back(stretch_of(std::exchange(read_us, 0), *step));
  }
  settle_cpu_times(steps);
}

}  // namespace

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
  Offer offer{ChangeId::Overlap, downloads ? "" : "in place", 0, overlap};
  place_offer(paths, offer);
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
