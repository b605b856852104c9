#include "core/changes/forecaster.hpp"

#include "core/changes/replay.hpp"

namespace jx {
namespace {

/// Even a replay with nothing uncertain in it is no better than this.
constexpr double kLeastError = 0.03;

/// The CPU's own times differ between two processes, and move when a change alters what is in its
/// caches.
constexpr double kCpuError = 0.15;

template <class Holds>
void scale_where(Reels& reels, Holds holds, double ReelStep::*figure, double times) {
  for (Reel& reel : reels) {
    for (ReelStep& step : reel.crews[0]) step.*figure *= holds(step) ? times : 1;
  }
}

bool has_side_streams(const Reels& reels) {
  Sums<Id> work_us;
  double all_us = 0;
  for (const ReelStep& step : reels.front().crews[0]) {
    if (!step.is_launch()) continue;
    work_us[step.stream] += step.work_us;
    all_us += step.work_us;
  }
  return work_us.greatest().second < 0.9 * all_us;
}

bool has_change(const Offers& offers, ChangeId id) {
  return std::any_of(offers.begin(), offers.end(),
                     [&](const Offer* offer) { return offer->id == id; });
}

}  // namespace

Forecaster::Forecaster(const TraceAnalysis& analysis, const Reels& traced,
                       const MeasuredCosts& costs)
    : main_(analysis.main_loop), summary_(analysis.loops.front()) {
  if (has_side_streams(traced)) shortest_us_ = std::min(summary_.kernel_us, summary_.frame_us());
  const auto is_asleep = [](const ReelStep& step) { return step.is_asleep; };
  for (const Luck luck : {Luck::Bad, Luck::Usual, Luck::Good}) {
    Case& one = cases_.emplace_back(Case{{traced, costs, main_.timed_by_events, luck}, traced});
    for (Reel& reel : one.reels) {
      for (ReelSteps& steps : reel.crews) one.setting.untrace(steps);
    }
    if (is_paced()) scale_where(one.reels, is_asleep, &ReelStep::us, 0);
  }
}

double Forecaster::free_fps(const Offers& offers, Luck luck, double cpu_times) const {
  double least_us = shortest_us_ / (has_change(offers, ChangeId::FasterGpu) ? 2 : 1);
  if (main_.timed_by_events && luck == Luck::Good) least_us = 0;  // Events only bound it.
  Reels reels = edited(offers, luck);
  const auto is_awake = [](const ReelStep& step) { return !step.is_asleep; };
  scale_where(reels, is_awake, &ReelStep::us, cpu_times);
  return 1e6 / std::max(replayed_frame_us(reels), least_us);
}

PredictedRate Forecaster::free_rate(const Offers& offers) const {
  const double fps = free_fps(offers);
  const auto ends = std::minmax({free_fps(offers, Luck::Bad), free_fps(offers, Luck::Good),
                                 free_fps(offers, Luck::Usual, 1 + kCpuError),
                                 free_fps(offers, Luck::Usual, 1 - kCpuError),
                                 fps * (1 - kLeastError), fps * (1 + kLeastError)});
  return {fps, ends.first, ends.second};
}

PredictedRate Forecaster::paced(const PredictedRate& free, const Offers& offers) const {
  if (!is_paced()) return free;
  PredictedRate rate{std::min(free.fps, summary_.fps), std::min(free.fps_low, summary_.fps),
                     std::min(free.fps_high, summary_.fps), free.fps};
  const auto leaves_work = [](const ReelStep& step) { return step.leaves_work; };
  if (!has_change(offers, ChangeId::Overlap) && per_frame(cases_[0].reels, leaves_work) < 0.1)
    rate.latency_us = 1e6 / free.fps;
  return rate;
}

Limit Forecaster::limit_after(const Offers& offers) const {
  const Reels reels = edited(offers, Luck::Usual);
  Sums<Limit> rates;
  for (const Limit limit : {Limit::Gpu, Limit::Cpu, Limit::Transfer}) {
    Reels faster = reels;
    const auto is_it = [&](const ReelStep& step) {
      return limit == Limit::Gpu ? step.is_launch() : step.crosses() == (limit == Limit::Transfer);
    };
    if (limit != Limit::Gpu) scale_where(faster, is_it, &ReelStep::us, 0.5);
    if (limit != Limit::Cpu) scale_where(faster, is_it, &ReelStep::work_us, 0.5);
    rates[limit] = 1 / replayed_frame_us(faster);
  }
  return rates.greatest().first;
}

Reels Forecaster::edited(const Offers& offers, Luck luck) const {
  const Case& one = cases_.at(static_cast<std::size_t>(luck));
  Reels reels = one.reels;
  for (Reel& reel : reels) {
    for (const Offer* offer : offers) offer->edit(reel, one.setting);
  }
  return reels;
}

}  // namespace jx
