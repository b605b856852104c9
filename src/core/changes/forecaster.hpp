#pragma once

#include "core/analysis/trace_analysis.hpp"
#include "core/changes/offer.hpp"
#include "core/changes/prediction.hpp"

namespace jx {

using Offers = std::vector<const Offer*>;

/// Replays the untraced loop with any choice of changes.
class Forecaster {
 public:
  Forecaster(const TraceAnalysis& analysis, const Reels& traced, const MeasuredCosts& costs);

  /// Whether a camera, a timer or another thread sets the loop's rate.
  bool is_paced() const { return summary_.limit == Limit::Input || main_.slow_stage; }

  // These two give the rate if that did not hold the loop back. `cpu_times` scales its own times.
  double free_fps(const Offers& offers, Luck luck = Luck::Usual, double cpu_times = 1) const;
  PredictedRate free_rate(const Offers& offers) const;

  /// Holds a paced loop to its traced rate, and gives the free one as its headroom.
  PredictedRate paced(const PredictedRate& free, const Offers& offers) const;

  /// What the rate would follow if it alone were halved.
  Limit limit_after(const Offers& offers) const;

 private:
  struct Case {
    Setting setting;
    Reels reels;
  };

  Reels edited(const Offers& offers, Luck luck) const;

  const MainLoop& main_;
  const LoopSummary& summary_;
  std::vector<Case> cases_;  // by Luck
  /// The replay lets streams run side by side freely, but the GPU may have had no more room.
  double shortest_us_ = 0;
};

}  // namespace jx
