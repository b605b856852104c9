#include "core/analysis/trace_analysis.hpp"

#include <algorithm>
#include <limits>

#include "base/stats/summary.hpp"
#include "core/analysis/frame_loop.hpp"
#include "core/analysis/trace_findings.hpp"
#include "core/analysis/trace_lanes.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostSamples = 2000;
constexpr std::size_t kMostWaitedFor = 10;

/// Above this share of records lost, waits would pass for overhead, and no advice is given.
constexpr double kMostLostShare = 0.01;

/// A line's totals while they are added up.
struct Tally {
  LineEvidence evidence;
  std::vector<double> blocked_us;
  std::map<std::string, double> waited_for;
  std::map<std::pair<Direction, MemoryKind>, std::uint64_t> bytes;
};

std::vector<double> thinned(const std::vector<double>& samples, std::size_t first) {
  const std::size_t count = samples.size() - first;
  std::vector<double> kept(std::min(count, kMostSamples));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = samples[first + i * count / kept.size()];
  return kept;
}

class Analyser {
 public:
  Analyser(const std::optional<DeviceTraits>& device, double skip_us) : skip_us_(skip_us) {
    evidence_.device = device;
  }

  void add_run(const RunRecording& run) {
    const Timeline timeline = build_timeline(run, index_);
    const std::optional<FoundLoop> loop = find_frame_loop(timeline, skip_us_);
    const Span window = loop ? loop->steady : whole_of(timeline);
    RunTotals totals = totals_of(run, timeline, window);
    if (loop) {
      totals.loop = {
          index_.lines[loop->marker_line].id, loop->periods_us.size(), median(loop->periods_us),
          percentile(loop->periods_us, 0.99), loop->first_frame_us,    window.start_us};
      if (!evidence_.loop) totals.median_frame = lanes_of_frame(timeline, index_, *loop);
      if (!evidence_.loop || totals.loop->frames > evidence_.loop->frames)
        evidence_.loop = totals.loop;
      evidence_.frames += static_cast<double>(totals.loop->frames);
    }
    add_visits(timeline, window, loop ? loop->periods_us.size() : 0);

    evidence_.steady_us += totals.steady_us;
    evidence_.gpu_busy_us += totals.gpu_busy_us;
    evidence_.launches += static_cast<double>(totals.launches);
    evidence_.has_pinned_memory |= timeline.has_pinned_memory;
    add_gpu_evidence(timeline, window, evidence_);
    if (!evidence_.idle) evidence_.idle = find_idle_effect(timeline, run.clocks, skip_us_);
    if (!evidence_.error) evidence_.error = timeline.error;
    runs_.push_back(totals);
  }

  TraceAnalysis finish() {
    evidence_.lines = std::move(index_.lines);
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      finish_line(tallies_[i], evidence_.lines[i]);
      evidence_.of_line.push_back(tallies_[i].evidence);
    }
    double lost = 0;
    double records = 0;
    for (const RunTotals& run : runs_) {
      lost += static_cast<double>(run.lost_records);
      records += static_cast<double>(run.records);
    }
    TraceAnalysis analysis{{}, runs_, trace_findings(evidence_, lost <= kMostLostShare * records)};
    std::copy_if(evidence_.lines.begin(), evidence_.lines.end(), std::back_inserter(analysis.lines),
                 [](const LineTotals& line) {
                   return line.calls + line.startup_calls + line.after_loop_calls > 0;
                 });
    std::stable_sort(analysis.lines.begin(), analysis.lines.end(),
                     [](const LineTotals& a, const LineTotals& b) {
                       return std::make_pair(a.blocked_us, a.startup_blocked_us) >
                              std::make_pair(b.blocked_us, b.startup_blocked_us);
                     });
    return analysis;
  }

 private:
  Span whole_of(const Timeline& timeline) const {
    Span whole{std::numeric_limits<double>::max(), 0};
    const auto widen = [&](const auto& items) {
      for (const auto& item : items) {
        whole = {std::min(whole.start_us, item.span.start_us),
                 std::max(whole.end_us, item.span.end_us)};
      }
    };
    widen(timeline.visits);
    widen(timeline.work);
    return {std::max(whole.start_us - 1e-3, skip_us_), whole.end_us};
  }

  static RunTotals totals_of(const RunRecording& run, const Timeline& timeline,
                             const Span& window) {
    RunTotals totals;
    totals.exit_status = static_cast<int>(run.exit_status);
    if (run.signal != 0) totals.signal = static_cast<int>(run.signal);
    totals.stopped = run.stopped;
    totals.processes = run.processes.size();
    for (const ProcessRecording& process : run.processes) {
      totals.records += process.calls.size() + process.work.size();
    }
    totals.lost_records = timeline.lost;
    totals.missing_us = timeline.missing_us;
    totals.steady_us = window.length_us();
    totals.gpu_busy_us = busy_us(timeline, window, [](const TimedWork& /*work*/) { return true; });
    totals.kernel_us = busy_us(timeline, window,
                               [](const TimedWork& work) { return work.kind == WorkKind::Kernel; });
    totals.launches = static_cast<std::uint64_t>(std::count_if(
        timeline.launches_us.begin(), timeline.launches_us.end(),
        [&](double at_us) { return at_us > window.start_us && at_us <= window.end_us; }));
    return totals;
  }

  void add_visits(const Timeline& timeline, const Span& window, std::uint64_t frames) {
    std::vector<LineTotals>& lines = index_.lines;
    tallies_.resize(lines.size());
    std::vector<std::size_t> samples_before;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      lines[i].runs.resize(runs_.size() + 1);
      lines[i].runs.back() = {frames, 0, 0, 0, {}, 0.0, 0.0};
      samples_before.push_back(tallies_[i].blocked_us.size());
    }
    // A line that ran once or twice is no part of the loop, even if it ran in the middle of it.
    std::vector<std::size_t> visits(lines.size());
    for (const Visit& visit : timeline.visits) ++visits[visit.line];
    for (const Visit& visit : timeline.visits) {
      LineTotals& line = lines[visit.line];
      const bool is_one_off = frames > 0 && visits[visit.line] < 3;
      if (visit.span.end_us <= (is_one_off ? window.end_us : window.start_us)) {
        ++line.startup_calls;
        line.startup_blocked_us += visit.blocked_us;
      } else if (visit.span.end_us <= window.end_us) {
        add_visit(timeline, visit, line, tallies_[visit.line]);
      } else {
        ++line.after_loop_calls;
        line.after_loop_blocked_us += visit.blocked_us;
      }
    }
    for (std::size_t i = 0; i < lines.size(); ++i) {
      lines[i].runs.back().samples_us = thinned(tallies_[i].blocked_us, samples_before[i]);
    }
  }

  static void add_visit(const Timeline& timeline, const Visit& visit, LineTotals& line,
                        Tally& tally) {
    LineRun& run = line.runs.back();
    ++run.calls;
    run.bytes += visit.bytes;
    run.blocked_us += visit.blocked_us;
    *run.wait_us += visit.wait_us;
    *run.transfer_us += visit.transfer_us;
    line.split.wait_us += visit.wait_us;
    line.split.transfer_us += visit.transfer_us;
    line.cpu_us += visit.cpu_us;
    tally.blocked_us.push_back(visit.blocked_us);
    if (visit.bytes > 0) tally.bytes[{visit.direction, visit.memory}] += visit.bytes;
    for (std::size_t i = visit.first_wait; i < visit.end_wait; ++i) {
      tally.waited_for[timeline.names[timeline.waits[i].name]] += timeline.waits[i].us;
    }
    LineEvidence& evidence = tally.evidence;
    evidence.kinds |= visit.kinds;
    if (visit.kinds == visit_kind::kAllocation) {
      ++evidence.allocations;
      evidence.allocating_us += visit.blocked_us;
      evidence.allocating_wait_us += visit.wait_us;
    }
    // A thread that launched nothing is waiting for the others on purpose.
    if (visit.follows_launch && visit.foreign_wait_us > 0) {
      evidence.foreign_wait_us += visit.foreign_wait_us;
      evidence.foreign_thread = visit.foreign_thread;
    }
    constexpr double kOnTheCpu = 0.7;
    if (visit.cpu_share_after > kOnTheCpu) evidence.computing_after_us += visit.idle_after_us;
  }

  static void finish_line(const Tally& tally, LineTotals& line) {
    for (const LineRun& run : line.runs) {
      line.calls += run.calls;
      line.bytes += run.bytes;
      line.blocked_us += run.blocked_us;
    }
    if (line.calls == 0) return;
    Split& split = line.split;
    split.overhead_us = std::max(0.0, line.blocked_us - split.wait_us - split.transfer_us);
    split.waited_for = longest_first(tally.waited_for);
    split.waited_for.resize(std::min(split.waited_for.size(), kMostWaitedFor));
    line.median_us = median(tally.blocked_us);
    line.p99_us = percentile(tally.blocked_us, 0.99);
    if (!tally.bytes.empty()) {
      const auto most =
          std::max_element(tally.bytes.begin(), tally.bytes.end(),
                           [](const auto& a, const auto& b) { return a.second < b.second; });
      line.direction = most->first.first;
      line.memory = most->first.second;
    }
    const bool has_copy = line.bytes > 0 || split.transfer_us > 0;
    if (has_copy && line.memory != MemoryKind::Managed) line.ceiling_us = split.ceiling_us();
  }

  double skip_us_;
  LineIndex index_;
  std::vector<Tally> tallies_;
  TraceEvidence evidence_;
  std::vector<RunTotals> runs_;
};

}  // namespace

TraceAnalysis analyse_trace(const std::vector<RunRecording>& runs,
                            const std::optional<DeviceTraits>& device, double skip_us) {
  Analyser analyser(device, skip_us);
  for (const RunRecording& run : runs) analyser.add_run(run);
  return analyser.finish();
}

}  // namespace jx
