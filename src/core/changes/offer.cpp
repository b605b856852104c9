#include "core/changes/offer.hpp"

#include "core/analysis/loop_summary.hpp"

namespace jx {

void place_offer(const Sums<std::uint32_t>& paths, Offer& offer) {
  offer.path = paths.greatest().first;
  for (const auto& path : paths) {
    if (path.first != offer.path) offer.other_paths.push_back(path.first);
  }
}

void add_waits_as_obstacles(const Reels& reels, Remark remark, bool (*counts)(const ReelStep&),
                            Offer& offer) {
  for (const auto& path : per_path(reels, [&](const ReelStep& step) {
         return step.waits && !step.is_result && counts(step);
       })) {
    if (path.second > 0.5) offer.obstacles.emplace_back(remark, path.first);
  }
}

std::vector<Offer> offers_for(const TracedLoop& loop) {
  std::vector<Offer> offers;
  for (const auto add :
       {offer_allocate_once, offer_drop_sync, offer_batch_copies, offer_narrower_result, offer_pin,
        offer_graph, offer_overlap, offer_own_stream, offer_faster_line, offer_faster_gpu}) {
    add(loop, offers);
  }
  return offers;
}

Sums<std::uint32_t> computing_us(const Reels& reels) {
  Sums<std::uint32_t> all_us = per_path(reels, [](const ReelStep& step) {
    return step.is_stretch() && step.is_in_long_gap && !step.is_asleep ? step.us : 0;
  });
  // Among many launches, a few gaps are long only because the thread lost its core.
  for (const auto& calls : per_path(reels, [](const ReelStep& step) {
         return step.is_launch() || step.kind == CallKind::Copy;
       })) {
    all_us[calls.first] = std::max(0.0, all_us[calls.first] - calls.second * kSlowestCallUs);
  }
  return all_us;
}

bool others_fill_gpu(const TracedLoop& loop) {
  // A block of this many threads can take all of a multiprocessor's shared memory.
  constexpr std::uint64_t kThreadsOfLargeBlock = 128;
  const auto most_threads =
      static_cast<std::uint64_t>(loop.device.multiprocessors) * kThreadsOfLargeBlock / 2;
  double filled_us = 0;
  for (const Reel& reel : loop.reels) {
    for (auto crew = reel.crews.begin() + 1; crew != reel.crews.end(); ++crew) {
      for (const ReelStep& step : *crew) {
        if (step.is_launch() && (loop.timed_by_events || step.size > most_threads))
          filled_us += reel.weight * (step.work_us + step.likely_us);
      }
    }
  }
  return filled_us > 0.1 * loop.frame_us;
}

}  // namespace jx
