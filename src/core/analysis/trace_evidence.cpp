#include "core/analysis/trace_evidence.hpp"

#include <algorithm>
#include <tuple>

#include "base/stats/summary.hpp"

namespace jx {
namespace {

template <class Counts>
double covered_on_busiest(const Timeline& timeline, const Span& window, Counts counts) {
  struct Cover {
    double reached_us = 0;
    double total_us = 0;
  };
  std::map<std::uint32_t, Cover> by_device;
  double most_us = 0;
  for (const TimedWork& work : timeline.work) {
    const Span part = work.span.within(window);
    if (part.length_us() <= 0 || !counts(work)) continue;
    Cover& cover = by_device[work.device];
    cover.total_us += Span{std::max(part.start_us, cover.reached_us), part.end_us}.length_us();
    cover.reached_us = std::max(cover.reached_us, part.end_us);
    most_us = std::max(most_us, cover.total_us);
  }
  return most_us;
}

/// A kernel's durations, and when it ran, one way.
struct Timings {
  std::vector<double> lengths_us;
  std::vector<double> starts_us;
};

std::optional<double> typical_mhz(const std::vector<double>& moments_us,
                                  const std::vector<ClockSample>& clocks) {
  if (clocks.empty() || moments_us.empty()) return std::nullopt;
  return median(gather(moments_us, [&](double at_us) {
    const auto next = std::partition_point(
        clocks.begin(), clocks.end() - 1,
        [&](const ClockSample& s) { return static_cast<double>(s.at_ns) / 1e3 < at_us; });
    return static_cast<double>(next->mhz);
  }));
}

}  // namespace

double busy_us(const Timeline& timeline, const Span& window, bool (*counts)(const TimedWork&)) {
  return covered_on_busiest(timeline, window, counts);
}

void add_gpu_evidence(const Timeline& timeline, const Span& window, TraceEvidence& evidence) {
  constexpr double kDenseGapUs = 200;
  double last_us = -kDenseGapUs;
  for (const double at_us : timeline.launches_us) {
    if (at_us < window.start_us || at_us > window.end_us) continue;
    if (at_us - last_us < kDenseGapUs) evidence.launching_us += at_us - last_us;
    last_us = at_us;
  }

  if (!evidence.device || evidence.device->multiprocessors == 0) return;
  const auto enough = static_cast<std::uint64_t>(evidence.device->multiprocessors) * 1024;
  const auto fills = [&](const TimedWork& work) {
    return work.kind == WorkKind::Kernel && work.size >= enough;
  };
  evidence.filled_us += covered_on_busiest(timeline, window, fills);
  std::map<std::uint32_t, double> by_stream;
  for (const TimedWork& work : timeline.work) {
    if (fills(work)) by_stream[work.lane] += work.span.within(window).length_us();
  }
  const auto streams = std::count_if(by_stream.begin(), by_stream.end(), [&](const auto& stream) {
    return stream.second > 0.1 * window.length_us();
  });
  evidence.filling_streams = std::max(evidence.filling_streams, static_cast<std::size_t>(streams));
}

std::optional<IdleEffect> find_idle_effect(const Timeline& timeline,
                                           const std::vector<ClockSample>& clocks, double skip_us) {
  constexpr double kPauseUs = 5e3;
  constexpr double kWarmAfterUs = 50e3;
  constexpr std::size_t kFewestSamples = 8;
  constexpr double kClearlySlower = 1.2;
  constexpr double kSmallestLossUs = 100;

  // By kernel and size: well into a long stretch of work, and in a short one between pauses.
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::pair<Timings, Timings>> kernels;
  for (auto first = timeline.work.begin(), last = first; first != timeline.work.end();
       first = last) {
    Span stretch = first->span;
    for (; last != timeline.work.end() && last->span.start_us < stretch.end_us + kPauseUs; ++last) {
      stretch.end_us = std::max(stretch.end_us, last->span.end_us);
    }
    const bool is_long = stretch.length_us() > 2 * kWarmAfterUs;
    const double from_us = std::max(skip_us, is_long ? stretch.start_us + kWarmAfterUs : 0);
    for (auto work = first; work != last; ++work) {
      // A kernel that shares the GPU is slower for that reason.
      const bool overlaps = (work != first && work->span.start_us < work[-1].span.end_us - 1) ||
                            (work + 1 != last && work[1].span.start_us < work->span.end_us - 1);
      if (work->kind != WorkKind::Kernel || overlaps || work->span.start_us < from_us) continue;
      auto& ways = kernels[{work->name, work->size}];
      Timings& way = is_long ? ways.first : ways.second;
      way.lengths_us.push_back(work->span.length_us());
      way.starts_us.push_back(work->span.start_us);
    }
  }

  IdleEffect effect;
  std::vector<double> warm_moments;
  std::vector<double> cold_moments;
  for (const auto& kernel : kernels) {
    const Timings& warm = kernel.second.first;
    const Timings& cold = kernel.second.second;
    if (std::min(warm.lengths_us.size(), cold.lengths_us.size()) < kFewestSamples) continue;
    const double warm_us = median(warm.lengths_us);
    const double cold_us = median(cold.lengths_us);
    effect.back_to_back_us += warm_us;
    effect.after_idle_us += cold_us;
    effect.lost_us += (cold_us - warm_us) * static_cast<double>(cold.lengths_us.size());
    warm_moments.insert(warm_moments.end(), warm.starts_us.begin(), warm.starts_us.end());
    cold_moments.insert(cold_moments.end(), cold.starts_us.begin(), cold.starts_us.end());
  }
  if (effect.after_idle_us < kClearlySlower * effect.back_to_back_us ||
      effect.after_idle_us < effect.back_to_back_us + kSmallestLossUs) {
    return std::nullopt;
  }
  effect.lost_us = std::max(0.0, effect.lost_us);
  effect.back_to_back_mhz = typical_mhz(warm_moments, clocks);
  effect.after_idle_mhz = typical_mhz(cold_moments, clocks);
  for (const ClockSample& sample : clocks)
    effect.highest_mhz = std::max(effect.highest_mhz, sample.mhz);
  return effect;
}

}  // namespace jx
