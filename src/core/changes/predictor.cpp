#include "core/changes/predictor.hpp"

#include "base/sorting.hpp"
#include "base/units.hpp"
#include "core/changes/forecaster.hpp"
#include "core/changes/reels.hpp"
#include "core/changes/replay.hpp"

namespace jx {
namespace {

/// A change that gives less than this is not worth making.
constexpr double kWorthwhile = 1.05;

/// A change is one of those that are made together if they give this much more with it.
constexpr double kHelps = 1.02;

/// A rate whose range reaches further than this to either side is not given.
constexpr double kFurthestEnd = 1.25;

constexpr std::size_t kMostCopiesMeasured = 6;

bool is_sure(const PredictedRate& rate) {
  return rate.fps_high <= kFurthestEnd * rate.fps && rate.fps <= kFurthestEnd * rate.fps_low;
}

std::string why_unsure(const PredictedRate& rate, const Offer& offer, const MeasuredCosts& costs,
                       bool timed_by_events) {
  if (offer.no_figure) return word_remark(*offer.no_figure);
  if ((offer.wanted.calls && !costs.calls) ||
      (!offer.wanted.copies.empty() && costs.copies.empty()))
    return word_remark(Remark::NeedsCosts);
  if (timed_by_events && offer.id == ChangeId::Graph) return word_remark(Remark::NeedsKernelTimes);
  return word_remark(Remark::TooUnsure,
                     strf("{} to {}", format_rate(rate.fps_low), format_rate(rate.fps_high)));
}

/// The changes that still help once the others are made. They may give nothing alone.
Offers helpful_among(Offers offers, const Forecaster& forecaster) {
  const double all_fps = forecaster.free_fps(offers);
  for (std::size_t i = offers.size(); i-- > 0;) {
    Offers fewer = offers;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (kHelps * forecaster.free_fps(fewer) > all_fps) offers = std::move(fewer);
  }
  return offers;
}

/// Nothing unless they give more together than the best of them, which gives `best_fps`.
std::optional<CombinedChanges> combined(const Offers& offers, double best_fps,
                                        const Forecaster& forecaster) {
  const Offers helpful = helpful_among(offers, forecaster);
  const PredictedRate rate = forecaster.free_rate(helpful);
  if (helpful.size() < 2 || rate.fps < kWorthwhile * best_fps || !is_sure(rate))
    return std::nullopt;
  CombinedChanges together{forecaster.paced(rate, helpful),
                           {},
                           forecaster.is_paced() ? Limit::Input : forecaster.limit_after(helpful)};
  for (const Offer* offer : helpful) {
    const std::string id = entry_of(offer->id).id;
    if (together.ids.empty() || together.ids.back() != id) together.ids.push_back(id);
  }
  return together;
}

/// The other thread gets faster, and the loop keeps up as far as it can.
PredictedChange faster_stage(const TraceAnalysis& analysis, const PredictedRate& free) {
  const SlowStage& stage = *analysis.main_loop.slow_stage;
  const auto fps_without = [&](double share) {
    const double left_us = stage.cost.timer_us() - stage.cost.asleep_us -
                           share * (stage.line.timer_us() - stage.line.asleep_us);
    return 1e6 / std::max(left_us, 1.0);
  };
  return {word_offer({ChangeId::FasterLine, "stage"}, analysis),
          {std::min(free.fps, fps_without(1)), std::min(free.fps_low, fps_without(0.95)),
           std::min(free.fps_high, fps_without(1.05))}};
}

}  // namespace

RatePredictor::RatePredictor(const TraceAnalysis& analysis) : analysis_(analysis) {
  const MainLoop& main = analysis.main_loop;
  const bool has_loop = !analysis.loops.empty() && analysis.loops[0].frames >= kEnoughFrames;
  const double frame_us = has_loop ? analysis.loops[0].frame_us() : 0;
  if (frame_us > 0) reels_ = reels_of(main.excerpts, frame_us, main.timed_by_events);
  if (reels_.empty() || main.excerpts.is_too_large) {
    start_.why_none = has_loop && main.excerpts.is_too_large
                          ? word_remark(Remark::TooLarge, strf("{}", Excerpts::kMostCallsInFrame))
                          : word_remark(Remark::NoLoop);
    return;
  }
  mark_results(reels_, analysis.index);
  const TracedLoop loop{reels_,      analysis.index,       frame_us,
                        main.device, main.timed_by_events, main.shared_wait_us > 0.05 * frame_us};
  const double replayed_us = replayed_frame_us(reels_);
  start_.replayed_fps = 1e6 / replayed_us;
  start_.why_none = why_not_to_predict(analysis, loop, replayed_us);
  if (start_.why_none) return;
  offers_ = offers_for(loop);
  // The little that the replay misses is taken to stay in proportion.
  for (Reel& reel : reels_) reel.weight *= frame_us / replayed_us;
}

WantedCosts RatePredictor::wanted_costs() const {
  WantedCosts wanted;
  if (start_.why_none) return wanted;
  // The tracer's overhead is in proportion to the time that the calls themselves take.
  const double calls_us = per_frame(reels_, [](const ReelStep& step) {
    return step.kind == CallKind::Other ? 0 : std::min(step.us, step.is_launch() ? step.us : 10);
  });
  wanted.calls = calls_us > 0.02 * analysis_.loops[0].frame_us();
  for (const Offer& offer : offers_) {
    wanted.calls = wanted.calls || offer.wanted.calls;
    for (const CopyCost& copy : offer.wanted.copies) {
      const auto is_same = [&](const CopyCost& one) {
        return one.direction == copy.direction && one.bytes == copy.bytes;
      };
      if (std::none_of(wanted.copies.begin(), wanted.copies.end(), is_same))
        wanted.copies.push_back(copy);
    }
  }
  sort_by(wanted.copies, [](const CopyCost& copy) { return ~copy.bytes; });
  wanted.copies.resize(std::min(wanted.copies.size(), kMostCopiesMeasured));
  return wanted;
}

Predictions RatePredictor::predict(const MeasuredCosts& costs) const {
  Predictions all{start_, {}};
  if (start_.why_none) return all;
  const MainLoop& main = analysis_.main_loop;
  const Forecaster forecaster(analysis_, reels_, costs);
  const PredictedRate now = forecaster.free_rate({});
  if (!is_sure(now)) {
    all.prediction.why_none = word_remark(Remark::OverheadUnsure);
    return all;
  }
  all.prediction.untraced = forecaster.paced(now, {});
  Offers real;
  double best_fps = now.fps;
  for (const Offer& offer : offers_) {
    const bool is_what_if = entry_of(offer.id).is_what_if;
    const PredictedRate rate = forecaster.free_rate({&offer});
    // Overlap cannot raise a paced loop's rate, and only delays its results.
    const bool only_delays = forecaster.is_paced() && offer.id == ChangeId::Overlap;
    const bool gains = rate.fps > kWorthwhile * now.fps && !only_delays && !main.slow_stage;
    if (is_what_if && !gains) continue;
    if (offer.no_figure || !is_sure(rate)) {
      all.prediction.unpredicted.push_back(
          {word_offer(offer, analysis_), why_unsure(rate, offer, costs, main.timed_by_events)});
      if (!offer.no_figure && !forecaster.is_paced() && rate.fps_low > kWorthwhile * now.fps)
        all.prediction.unpredicted.back().at_least_fps = rate.fps_low;
      continue;
    }
    all.changes.push_back({word_offer(offer, analysis_), forecaster.paced(rate, {&offer}), gains});
    if (is_what_if || only_delays) continue;
    real.push_back(&offer);
    best_fps = std::max(best_fps, rate.fps);
  }
  if (main.slow_stage) {
    PredictedChange change = faster_stage(analysis_, now);
    change.is_worthwhile = change.fps > kWorthwhile * analysis_.loops[0].fps;
    if (change.is_worthwhile && is_sure(change)) all.changes.push_back(change);
  }
  sort_by(all.changes, [](const PredictedChange& change) {
    return std::make_tuple(-change.fps, !change.is_worthwhile, -change.headroom_fps.value_or(0));
  });
  if (!main.slow_stage) all.prediction.together = combined(real, best_fps, forecaster);
  return all;
}

}  // namespace jx
