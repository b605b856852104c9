// The loops for which a prediction would be a guess.

#include <cmath>

#include "base/units.hpp"
#include "core/changes/predictor.hpp"

namespace jx {
namespace {

constexpr double kMostReplayError = 0.05;
constexpr double kSlightShare = 0.05;

bool has_finding(const TraceAnalysis& analysis, const std::string& id) {
  return std::any_of(analysis.findings.begin(), analysis.findings.end(),
                     [&](const Finding& finding) { return finding.id == id; });
}

bool is_untimed(const ExcerptStep& step) {
  return step.kind == CallKind::HostFunction || step.kind == CallKind::ExternalWait ||
         step.kind == CallKind::Prefetch || step.blocks_inside ||
         (step.kind == CallKind::GraphLaunch && (step.flags & call_flag::kMayBlock) != 0);
}

}  // namespace

std::optional<std::string> why_not_to_predict(const TraceAnalysis& analysis, const TracedLoop& loop,
                                              double replayed_us) {
  const MainLoop& main = analysis.main_loop;
  const LoopSummary& summary = analysis.loops.front();
  if (!main.is_whole) return word_remark(Remark::RecordsLost);
  double counted_us = 0;
  double foreign_us = 0;
  bool has_untimed = false;
  for (const ExcerptGroup& group : main.excerpts.groups) {
    for (const auto& kept : group.kept()) {
      const Excerpt& excerpt = kept.second;
      counted_us += excerpt.counted_us;
      foreign_us += excerpt.foreign_work_us;
      has_untimed |= std::any_of(excerpt.crews[0].begin(), excerpt.crews[0].end(), is_untimed);
    }
  }
  if (has_untimed || summary.unseen_us > kSlightShare * loop.frame_us)
    return word_remark(Remark::UnseenWork);
  if (has_finding(analysis, "shared-gpu") || foreign_us > kSlightShare * counted_us ||
      (!loop.shares_stream && others_fill_gpu(loop))) {
    return word_remark(Remark::SharedGpu);
  }
  if (per_frame(loop.reels, [](const ReelStep& step) { return step.waits; }) < 0.5)
    return word_remark(Remark::NeverWaits);
  // A sleep keeps its length in the replay. One that another thread or the GPU ends would not.
  const double asleep_us =
      per_frame(loop.reels, [](const ReelStep& step) { return step.is_asleep ? step.us : 0; });
  const bool is_paced = summary.limit == Limit::Input || main.slow_stage;
  if (!is_paced && asleep_us > 2 * kSlightShare * loop.frame_us &&
      (main.is_woken_by_others || summary.limit == Limit::Gpu)) {
    return word_remark(Remark::WaitsForThread, strf("{:.0f}%", 100 * asleep_us / loop.frame_us));
  }
  if (std::abs(loop.frame_us / replayed_us - 1) <= kMostReplayError) return std::nullopt;
  return word_remark(Remark::Unfaithful,
                     strf("{} for the traced {}, which is over 5% off",
                          format_rate(1e6 / replayed_us), format_rate(summary.fps)));
}

}  // namespace jx
