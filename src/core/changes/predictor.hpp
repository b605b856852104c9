#pragma once

#include "core/analysis/trace_analysis.hpp"
#include "core/changes/offer.hpp"
#include "core/changes/prediction.hpp"

namespace jx {

struct Predictions {
  RatePrediction prediction;
  std::vector<PredictedChange> changes;  ///< Each alone, best first.
};

/// Replays a trace's main loop with each change that applies to it.
class RatePredictor {
 public:
  /// `analysis` must outlive this.
  explicit RatePredictor(const TraceAnalysis& analysis);

  /// What is to be measured for `predict`.
  WantedCosts wanted_costs() const;

  Predictions predict(const MeasuredCosts& costs) const;

 private:
  const TraceAnalysis& analysis_;
  Reels reels_;
  std::vector<Offer> offers_;
  RatePrediction start_;
};

/// Why the replay cannot be trusted for this loop, if it cannot. `replayed_us` is its frame with no
/// edit.
std::optional<std::string> why_not_to_predict(const TraceAnalysis& analysis, const TracedLoop& loop,
                                              double replayed_us);

ChangeAdvice word_offer(const Offer& offer, const TraceAnalysis& analysis);

}  // namespace jx
