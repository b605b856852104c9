#include "core/analysis/idle_effect.hpp"

#include "base/stats/summary.hpp"

namespace jx {
namespace {

constexpr std::size_t kFewestSamples = 8;

std::optional<double> typical_mhz(const Sample& kernels, const std::vector<ClockSample>& clocks) {
  if (clocks.empty() || kernels.size() == 0) return std::nullopt;
  return median(gather(kernels.times(), [&](double at_us) {
    const auto next = std::partition_point(
        clocks.begin(), clocks.end() - 1,
        [&](const ClockSample& s) { return static_cast<double>(s.at_ns) / 1e3 < at_us; });
    return static_cast<double>(next->mhz);
  }));
}

}  // namespace

void IdleMeter::add(const Timeline& timeline, double skip_us, double until_us) {
  constexpr double kPauseUs = 5e3;
  constexpr double kWarmAfterUs = 50e3;
  const auto end = timeline.work.end();
  for (auto first = timeline.work.begin(), last = first;
       first != end && first->span().start_us <= until_us; first = last) {
    const bool goes_on = stretch_ && first->span().start_us < stretch_->end_us + kPauseUs;
    Span stretch = goes_on ? *stretch_ : first->span();
    for (; last != end && last->span().start_us < stretch.end_us + kPauseUs; ++last) {
      stretch.end_us = std::max(stretch.end_us, last->span().end_us);
    }
    stretch_ = stretch;
    const bool is_long = stretch.length_us() > 2 * kWarmAfterUs;
    const double from_us = std::max(skip_us, is_long ? stretch.start_us + kWarmAfterUs : 0);
    for (auto work = first; work != last; ++work) {
      // A kernel that shares the GPU is slower for that reason.
      const Span span = work->span();
      const bool overlaps = (work != first && span.start_us < work[-1].span().end_us - 1) ||
                            (work + 1 != last && work[1].span().start_us < span.end_us - 1);
      if (work->kind != WorkKind::Kernel || overlaps || span.start_us < from_us ||
          span.end_us > until_us) {
        continue;
      }
      Timings& timings = kernels_[{work->name, work->size}];
      (is_long ? timings.warm : timings.cold).add(span.start_us, span.length_us());
      if (!is_long) ++timings.cold_runs;
    }
  }
}

void IdleMeter::thin() {
  constexpr std::size_t kMostKernels = 4096;
  constexpr std::size_t kMostSamples = 128;
  // Shapes that keep changing give each launch a size of its own.
  while (kernels_.size() > kMostKernels) kernels_.erase(std::prev(kernels_.end()));
  for (auto& kernel : kernels_) {
    kernel.second.warm.thin(kMostSamples);
    kernel.second.cold.thin(kMostSamples);
  }
}

std::optional<IdleEffect> IdleMeter::effect(const std::vector<ClockSample>& clocks) const {
  constexpr double kClearlySlower = 1.2;
  constexpr double kSmallestLossUs = 100;
  IdleEffect effect;
  Timings all;
  for (const auto& kernel : kernels_) {
    const Timings& timings = kernel.second;
    if (std::min(timings.warm.size(), timings.cold.size()) < kFewestSamples) continue;
    const double warm_us = median(timings.warm.values());
    const double cold_us = median(timings.cold.values());
    effect.back_to_back_us += warm_us;
    effect.after_idle_us += cold_us;
    effect.lost_us += (cold_us - warm_us) * timings.cold_runs;
    all.warm.add(timings.warm);
    all.cold.add(timings.cold);
  }
  if (effect.after_idle_us < kClearlySlower * effect.back_to_back_us ||
      effect.after_idle_us < effect.back_to_back_us + kSmallestLossUs) {
    return std::nullopt;
  }
  effect.lost_us = std::max(0.0, effect.lost_us);
  effect.back_to_back_mhz = typical_mhz(all.warm, clocks);
  effect.after_idle_mhz = typical_mhz(all.cold, clocks);
  for (const ClockSample& sample : clocks)
    effect.highest_mhz = std::max(effect.highest_mhz, sample.mhz);
  return effect;
}

}  // namespace jx
