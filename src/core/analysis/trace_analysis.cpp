#include "core/analysis/trace_analysis.hpp"

#include <cmath>

#include "base/stats/summary.hpp"
#include "core/analysis/trace_findings.hpp"
#include "core/analysis/trace_lanes.hpp"

namespace jx {
namespace {

constexpr std::size_t kRoundsInGraph = 6;
constexpr std::size_t kRoundsInTimeline = 8;

/// Above this share of records lost, waits would pass for overhead, and no advice is given.
constexpr double kMostLostShare = 0.01;

}  // namespace

void TraceAnalyser::set_up(const std::optional<DeviceTraits>& device, LoopRules rules,
                           bool timed_by_events) {
  evidence_.device = device;
  evidence_.timed_by_events = timed_by_events;
  rules_ = std::move(rules);
}

void TraceAnalyser::add(const RecordedRun& run, const RecordedProcess& process, const Call& call) {
  reader_for(run, process).add(call);
  ++records_;
  count_for_round();
}

void TraceAnalyser::add(const RecordedRun& run, const RecordedProcess& process, Work work) {
  work.id = static_cast<std::uint32_t>(records_ % UINT32_MAX + 1);
  work.start_ns += run.offset_ns_of(process);
  busy_ns_[work.device] += work.length_ns;
  if (work.span().start_us >= rules_.skip_us)
    working_ = working_.value_or(work.span()).with(work.span());
  reader_for(run, process).add(work);
  ++records_;
  count_for_round();
}

ProcessReader& TraceAnalyser::reader_for(const RecordedRun& run, const RecordedProcess& process) {
  const auto found = std::find_if(readers_.begin(), readers_.end(),
                                  [&](const ProcessReader& one) { return one.reads(process); });
  if (found != readers_.end()) return *found;
  return readers_.emplace_front(process, run.offset_ns_of(process), timeline_, index_,
                                evidence_.timed_by_events);
}

void TraceAnalyser::count_for_round() {
  if (++counted_ % options_.round != 0) return;
  for (ProcessReader& reader : readers_) reader.next_round(kRoundsInGraph * options_.round);
  readers_.remove_if([](ProcessReader& reader) {
    const bool is_done = reader.is_done();
    if (is_done) reader.finish();
    return is_done;
  });
  while (timeline_.weight > kRoundsInTimeline * options_.round) {
    timeline_.sort();
    const double until_us = timeline_.middle_us();
    const std::size_t sorted_weight = timeline_.weight;
    for (ProcessReader& reader : readers_) reader.stop_waiting_before(until_us);
    if (timeline_.weight != sorted_weight) timeline_.sort();
    add_timeline_until(until_us);
    account_.thin();
    idle_.thin();
  }
}

void TraceAnalyser::add_timeline_until(double us) {
  const int multiprocessors = evidence_.device ? evidence_.device->multiprocessors : 0;
  TimelineView view(timeline_, index_, crews_);
  account_.add(view, rules_, us, multiprocessors);
  idle_.add(timeline_, rules_.skip_us, us);
  if (options_.on_timeline) options_.on_timeline(runs_.size(), lanes_until(view, us));
  timeline_.drop_until(us);
}

void TraceAnalyser::end_run(const RecordedRun& run) {
  readers_.reverse();
  for (; !readers_.empty(); readers_.pop_front()) readers_.front().finish();
  timeline_.sort();
  add_timeline_until(HUGE_VAL);
  LoopAccount& main = accounts_.emplace_back(account_.close(rules_.skip_us)).front();
  if (main.loop) main_loop_.excerpts.add(std::move(main.excerpts));
  for (LoopAccount& account : accounts_.back()) account.excerpts = {};
  for (const auto& waker : main.steady.costs.wakers) {
    const auto has_line = [&](const auto& cost) {
      const Path& path = index_.paths[cost.first];
      return !path.empty() && index_.lines[path.back()].file;
    };
    main_loop_.is_woken_by_others |=
        std::any_of(waker.second.by_path.begin(), waker.second.by_path.end(), has_line);
  }
  runs_.push_back(totals_of(run, main));
  add_evidence(run, main, runs_.back());
  timeline_ = {};
  crews_ = {};
  account_ = {};
  idle_ = {};
  records_ = counted_ = 0;
  working_.reset();
}

RunTotals TraceAnalyser::totals_of(const RecordedRun& run, const LoopAccount& main) const {
  RunTotals totals;
  for (const RecordedProcess& process : run.processes)
    totals.processes += process.calls > 0 ? 1 : 0;
  totals.exit_status = static_cast<int>(run.exit_status);
  if (run.signal != 0) totals.signal = static_cast<int>(run.signal);
  totals.stopped = run.stopped;
  totals.records = records_;
  totals.lost_records = timeline_.lost;
  totals.missing_us = timeline_.missing_us;
  totals.steady_us = main.span.length_us();
  totals.gpu_busy_us = main.steady.busy_us.greatest().second;
  totals.kernel_us = main.steady.kernel_us.greatest().second;
  totals.launches = main.steady.launches;
  if (const auto& loop = main.loop) {
    const std::vector<double> periods_us = main.frames.periods_us.values();
    totals.loop = {index_.lines[loop->marker.line].id, loop->frames,         median(periods_us),
                   percentile(periods_us, 0.99),       loop->first_frame_us, main.span.start_us};
    totals.loop->late_frames = main.frames.late_frames;
    if (!evidence_.loop) totals.median_frame = main.frames.usual_frame;
  }
  return totals;
}

void TraceAnalyser::add_evidence(const RecordedRun& run, const LoopAccount& main,
                                 const RunTotals& totals) {
  if (const auto& loop = totals.loop) {
    if (!evidence_.loop || loop->frames > evidence_.loop->frames) evidence_.loop = loop;
    evidence_.frames += static_cast<double>(loop->frames);
    evidence_.stalled_us += main.frames.stalled_us;
  }
  evidence_.was_prepared = main.was_prepared;
  evidence_.steady_us += totals.steady_us;
  evidence_.kernel_us += totals.kernel_us;
  evidence_.launches += static_cast<double>(totals.launches);
  evidence_.launching_us += main.steady.launching_us;
  evidence_.filled_us += main.steady.filled_us.greatest().second;
  std::size_t filling_streams = 0;
  for (const auto& stream : main.steady.filled_by_stream_us)
    filling_streams += stream.second > 0.1 * totals.steady_us ? 1 : 0;
  evidence_.filling_streams = std::max(evidence_.filling_streams, filling_streams);
  evidence_.has_pinned_memory = evidence_.has_pinned_memory || timeline_.has_pinned_memory;
  std::set<std::uint32_t> processes;
  for (const LoopAccount& account : accounts_.back()) {
    if (account.loop) processes.insert(timeline_.process_of[account.loop->marker.crew]);
  }
  for (const Text& name : run.neighbours) evidence_.neighbours.insert(name.text);
  if (processes.size() > 1) evidence_.neighbours.insert("another of the program's processes");
  if (!evidence_.idle) evidence_.idle = idle_.effect(run.clocks);
  if (!evidence_.error && timeline_.error) {
    evidence_.error = timeline_.error;
    evidence_.echoes = timeline_.faults - 1;
  }
}

const TraceAnalysis& TraceAnalyser::finish() {
  if (finished_) return *finished_;
  add_rows(accounts_, index_, evidence_);
  evidence_.loops = evidence_of_loops(accounts_, index_);
  double lost = 0;
  double records = 0;
  for (const RunTotals& run : runs_) {
    lost += static_cast<double>(run.lost_records);
    records += static_cast<double>(run.records);
  }
  TraceAnalysis analysis{
      {}, {}, runs_, trace_findings(evidence_, lost <= kMostLostShare * records)};
  for (LoopEvidence& loop : evidence_.loops) {
    if (analysis.loops.empty() && loop.summary.limit == Limit::Cpu && !loop.slow_stage &&
        is_launch_bound(evidence_))
      loop.summary.limit = Limit::Launches;
    analysis.loops.push_back(std::move(loop.summary));
  }
  analysis.missed_frame_end =
      rules_.frame_end && std::none_of(accounts_.begin(), accounts_.end(), [&](const auto& run) {
        const auto& loop = run.front().loop;
        return loop && (loop->marker.is_named ||
                        path_has_line(index_, loop->marker.path, *rules_.frame_end));
      });
  for (LineTotals& row : evidence_.rows) {
    if (row.calls + row.startup_calls + row.after_loop_calls > 0)
      analysis.lines.push_back(std::move(row));
  }
  sort_by(analysis.lines, [](const LineTotals& row) {
    return std::make_pair(-row.blocked_us, -row.startup_blocked_us);
  });
  analysis.neighbours.assign(evidence_.neighbours.begin(), evidence_.neighbours.end());
  main_loop_.device = evidence_.device.value_or(DeviceTraits());
  main_loop_.timed_by_events = evidence_.timed_by_events;
  main_loop_.is_whole = lost <= kMostLostShare * records && !evidence_.error;
  if (!evidence_.loops.empty()) {
    main_loop_.slow_stage = evidence_.loops[0].slow_stage;
    for (const auto& shared : evidence_.loops[0].shared_streams)
      main_loop_.shared_wait_us += std::get<double>(shared);
  }
  analysis.main_loop = std::move(main_loop_);
  analysis.index = std::move(index_);
  return finished_.emplace(std::move(analysis));
}

}  // namespace jx
