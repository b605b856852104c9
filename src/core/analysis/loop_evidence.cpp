#include "core/analysis/loop_evidence.hpp"

#include "base/stats/summary.hpp"
#include "core/analysis/loop_limit.hpp"

namespace jx {
namespace {

/// One loop's accounts, added up over the runs.
struct LoopTotals {
  Marker marker;
  double frames = 0;
  double steady_us = 0;
  double kernel_us = 0;
  double copy_us = 0;
  std::size_t threads = 1;
  LoopCosts costs = {};
  FrameStats stats = {};

  void add(const LoopAccount& account) {
    frames += static_cast<double>(account.loop->frames);
    steady_us += account.span.length_us();
    kernel_us += account.steady.kernel_us.greatest().second;
    copy_us += account.steady.copy_us.greatest().second;
    threads = std::max(threads, account.steady.costs.threads.size());
    costs += account.steady.costs;
    stats += account.frames;
  }
};

/// A run's first loop at a line is the other runs' first there, and so on. The main loops are one.
std::vector<LoopTotals> totals_over(const std::vector<std::vector<LoopAccount>>& runs) {
  std::vector<LoopTotals> all;
  std::map<std::pair<std::uint32_t, int>, std::size_t> places;
  for (const std::vector<LoopAccount>& run : runs) {
    std::map<std::uint32_t, int> seen;
    for (const LoopAccount& account : run) {
      if (!account.loop || account.span.length_us() <= 0) continue;
      const Marker& marker = account.loop->marker;
      const std::uint32_t line =
          run.size() == 1 && all.size() == 1 ? all[0].marker.line : marker.line;
      const auto place = places.try_emplace({line, seen[line]++}, all.size());
      if (place.second) all.push_back({marker});
      all[place.first->second].add(account);
    }
  }
  return all;
}

LoopSummary summary_of(const LoopTotals& totals, const LoopLines& lines, const Index& index) {
  LoopSummary loop;
  lines.name(loop);
  loop.frames = static_cast<std::uint64_t>(totals.frames);
  loop.threads = totals.threads;
  loop.fps = totals.frames / totals.steady_us * 1e6;
  const std::vector<double> periods_us = totals.stats.periods_us.values();
  loop.median_us = median(periods_us);
  loop.p99_us = percentile(periods_us, 0.99);
  loop.late_frames = totals.stats.late_frames;
  loop.kernel_us = totals.kernel_us / totals.frames;
  loop.copy_us = totals.copy_us / totals.frames;
  loop.unseen_us = totals.costs.unseen_us / totals.frames;
  loop.lines = lines.lines(totals.costs.by_path, totals.frames);
  for (const auto& range : totals.costs.ranges) {
    loop.ranges.push_back({index.short_names[range.first], range.second.cpu_us / totals.frames,
                           range.second.gpu_us / totals.frames});
  }
  sort_by(loop.ranges, [](const RangeCost& range) { return -range.timer_us; });
  loop.frame_times = totals.stats.series;
  loop.usual_frame = totals.stats.usual_frame;
  loop.worst_frame = totals.stats.worst_frame;
  return loop;
}

void add_lateness(const LoopTotals& totals, const LoopLines& lines, LoopEvidence& evidence) {
  const auto late = static_cast<double>(totals.stats.late_frames);
  if (late == 0 || late >= totals.frames) return;
  // A loop that catches up after a late frame loses none of its rate.
  const double over_us = totals.steady_us - totals.frames * evidence.summary.median_us;
  evidence.lateness_us = std::clamp(over_us, 0.0, totals.stats.late_us) / totals.frames;
  Sums<std::uint32_t, Cost> more;
  const double usual = totals.frames - late;
  for (const auto& path : totals.stats.late_costs.by_path)
    more[path.first].add(path.second, 1 / late + 1 / usual);
  for (const auto& path : totals.costs.by_path) more[path.first].add(path.second, -1 / usual);
  evidence.late_lines = lines.lines(more, 1);
}

}  // namespace

std::vector<LoopEvidence> evidence_of_loops(const std::vector<std::vector<LoopAccount>>& runs,
                                            const Index& index) {
  const std::vector<LoopTotals> all = totals_over(runs);
  std::vector<LoopEvidence> loops;
  for (const LoopTotals& totals : all) {
    const LoopLines lines(totals.costs, totals.marker.path, index);
    LoopEvidence& loop = loops.emplace_back();
    loop.summary = summary_of(totals, lines, index);
    loop.marker_line = totals.marker.line;
    loop.whole.add(totals.costs.whole(), 1 / totals.frames);
    loop.is_sampled = totals.costs.is_sampled;
    loop.paused_us = totals.costs.paused_us / totals.frames;
    add_lateness(totals, lines, loop);
    find_limit(totals.costs, totals.stats, index, loop);
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const auto& shared : all[i].costs.shared_us) {
      // A loop that only uploads is a stage of this one, and its work is what this one waits for.
      const auto other = std::find_if(all.begin(), all.end(), [&](const LoopTotals& one) {
        return one.marker.crew == shared.first.second &&
               one.marker.direction != Direction::ToDevice;
      });
      if (other == all.end()) continue;
      loops[i].shared_streams.emplace_back(
          shared.first.first, loops[static_cast<std::size_t>(other - all.begin())].summary.id,
          shared.second / all[i].frames);
    }
  }
  return loops;
}

}  // namespace jx
