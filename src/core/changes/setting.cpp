#include "core/changes/setting.hpp"

#include <cmath>

#include "base/stats/summary.hpp"

namespace jx {
namespace {

double at_least_0(double value) {
  return std::max(value, 0.0);
}

/// The tracer does some of its work in bursts, which a median would leave out.
double mean_without_stalls(std::vector<double> all_us) {
  const double longest_us = 100 * median(all_us);
  for (double& us : all_us) us = std::min(us, longest_us);
  return mean(all_us);
}

double graph_us(const CallCosts& costs, double kernels) {
  return costs.short_graph_us + at_least_0(costs.graph_us - costs.short_graph_us) * (kernels - 1) /
                                    (CallCosts::kKernels - 1);
}

}  // namespace

Setting::Setting(const Reels& traced, const MeasuredCosts& costs, bool timed_by_events, Luck luck)
    : costs_(costs), timed_by_events_(timed_by_events), luck_(luck) {
  std::vector<double> launches_us;
  std::vector<double> gaps_us;
  for (const Reel& reel : traced) {
    std::optional<double> open_us;
    for (const ReelStep& step : reel.crews[0]) {
      if (step.kind == CallKind::Launch) launches_us.push_back(step.us);
      if (step.kind == CallKind::Other) {
        open_us = open_us.value_or(0) + step.us;
      } else if (open_us) {
        gaps_us.push_back(*std::exchange(open_us, std::nullopt));
      }
    }
  }
  const double recorded_us = costs.calls ? costs.calls->recorded_launch_us : 0;
  const double traced_us = launches_us.empty() ? recorded_us : mean_without_stalls(launches_us);
  const double gap_us = gaps_us.empty() ? 0 : percentile(gaps_us, 0.4);
  if (recorded_us > 0) {
    // Between two launches a framework pushes the driver's code and ours out of the CPU's caches.
    // How much slower that makes the driver is known, and we are taken to suffer as much.
    coldness_ = std::min(traced_us / recorded_us, 4.0);
    launch_overhead_us_ =
        coldness_ * pick(0.7, 1, 1.4) *
        at_least_0(costs.calls->traced.launch_us - costs.calls->untraced.launch_us);
    // No program launches much faster than our own bare loop does.
    const double quickest_us = pick(1.05, 0.9, 0.75) * costs.calls->untraced.launch_us;
    launch_overhead_us_ =
        std::min(launch_overhead_us_, at_least_0(traced_us + gap_us - quickest_us));
    launch_us_ = coldness_ * costs.calls->untraced.launch_us;
  } else {
    launch_overhead_us_ = traced_us * pick(0, 0.4, 1);
    launch_us_ = traced_us;
  }
  framework_us_ = std::min(gap_us, 4 * launch_us_);
}

double Setting::overhead_us(const ReelStep& step) const {
  if (!costs_.calls || step.kind == CallKind::Launch || step.kind == CallKind::Memset)
    return launch_overhead_us_;
  const CallCosts& traced = costs_.calls->traced;
  const CallCosts& untraced = costs_.calls->untraced;
  const auto added_us = [&](double CallCosts::*cost) { return traced.*cost - untraced.*cost; };
  if (step.kind == CallKind::GraphLaunch) {
    const double kernels = std::max(step.pieces, 1U);
    return at_least_0(graph_us(traced, kernels) - graph_us(untraced, kernels));
  }
  const double us = step.kind == CallKind::Copy
                        ? added_us(&CallCosts::small_copy_us) - added_us(&CallCosts::sync_us)
                    : Call::may_block(step.kind, step.flags) ? added_us(&CallCosts::sync_us)
                                                             : added_us(&CallCosts::event_us);
  return at_least_0(us) * coldness_ * pick(0.7, 1, 1.4);
}

void Setting::untrace_work(ReelStep& step) const {
  const double least_us = costs_.calls ? costs_.calls->untraced.queued_kernel_us : 0;
  // A GPU that had caught up by the last launch can hardly have been busy for all of the time.
  step.work_us += pick(std::min(step.unsure_us, step.likely_us + 0.75 * step.unsure_us),
                       std::max(step.likely_us, std::min(step.unsure_us, least_us)),
                       std::min(step.unsure_us, least_us));
  step.unsure_us = step.likely_us = 0;
  if (!costs_.calls || timed_by_events_ || step.waits || step.pieces == 0) return;
  const TracerCosts& calls = *costs_.calls;
  if (step.kind == CallKind::GraphLaunch) {
    const double added_us = calls.traced.graph_kernel_us - calls.untraced.graph_kernel_us;
    step.work_us -= std::clamp(step.pieces * added_us, 0.0, step.work_us / 2);
    step.delay_us = at_least_0(step.delay_us);
  } else if (step.kind == CallKind::Launch) {
    step.gap_us = std::max(step.gap_us, calls.traced.queued_kernel_us - calls.recorded_kernel_us) -
                  at_least_0(calls.traced.queued_kernel_us - calls.untraced.queued_kernel_us);
  }
}

void Setting::untrace(ReelSteps& steps) const {
  for (ReelStep step : std::exchange(steps, {})) {
    if (step.kind == CallKind::Other) {
      steps.push_back(step);
      continue;
    }
    untrace_work(step);
    // Where the call waited, most of what we did before it cost nothing.
    const double added_us = overhead_us(step);
    const double share = step.kind == CallKind::GraphLaunch ? 0.95 : 0.5;
    const double inside_us = std::min(added_us, share * at_least_0(step.us));
    step.us -= inside_us;
    steps.push_back(step);
    if (added_us > inside_us) steps.push_back(stretch_of(inside_us - added_us, step));
  }
  settle_stretches(steps, [](const ReelStep& step) { return step.ends_frame; });
}

std::optional<CopyCost> Setting::copy_cost(Direction direction, std::uint64_t bytes) const {
  constexpr double kFurthest = 3;
  const auto times = [&](const CopyCost& cost) {
    return static_cast<double>(bytes) / static_cast<double>(cost.bytes);
  };
  const auto distance = [&](const CopyCost& cost) {
    return cost.direction == direction ? std::abs(std::log(times(cost))) : HUGE_VAL;
  };
  const auto nearest = std::min_element(
      costs_.copies.begin(), costs_.copies.end(),
      [&](const CopyCost& a, const CopyCost& b) { return distance(a) < distance(b); });
  if (nearest == costs_.copies.end() || distance(*nearest) > kFurthest) return std::nullopt;
  CopyCost cost = *nearest;
  const double fixed_us = costs_.calls ? costs_.calls->untraced.small_copy_us : 0;
  for (double* us : {&cost.pageable_us, &cost.pinned_us})
    *us += at_least_0(*us - fixed_us) * (times(*nearest) - 1);
  for (double* us : {&cost.pageable_cpu_us, &cost.pinned_cpu_us}) *us *= times(*nearest);
  return cost;
}

double Setting::graph_launch_us(double kernels) const {
  return costs_.calls ? graph_us(costs_.calls->untraced, kernels) * pick(2, 1, 1) * coldness_
                      : launch_us_ * pick(1 + kernels / 2, 1 + kernels / 8, 1);
}

double Setting::graph_gap_us() const {
  if (!costs_.calls) return pick(launch_us_ / 2, launch_us_ / 8, 0);
  const double kernel_us = costs_.calls->untraced.graph_kernel_us;
  // A kernel that reads memory leaves a longer gap behind it than ours does.
  return kernel_us * pick(1.5, 1.2, 0.85) -
         (timed_by_events_ ? kernel_us : costs_.calls->recorded_kernel_us);
}

}  // namespace jx
