#pragma once

#include <memory>

#include "core/analysis/process_reader.hpp"
#include "core/analysis/trace_rows.hpp"
#include "core/model/finding.hpp"

namespace jx {

/// What a replay of the main loop goes by.
struct MainLoop {
  Excerpts excerpts;
  DeviceTraits device;
  bool timed_by_events = false;
  bool is_whole = false;  ///< Hardly a record was lost, and no kernel faulted.
  std::optional<SlowStage> slow_stage;
  double shared_wait_us = 0;  ///< In a frame, behind other loops' work in its stream.
  bool is_woken_by_others =
      false;  ///< They are threads of the user's, and not a library's helpers.
};

struct TraceAnalysis {
  std::vector<LineTotals> lines;  ///< Most blocked first.
  std::vector<LoopSummary> loops;
  std::vector<RunTotals> runs;
  std::vector<Finding> findings;             ///< Errors, and then by the time at stake.
  bool missed_frame_end = false;             ///< The main loop does not end where the user said.
  std::vector<std::string> neighbours = {};  ///< The other processes that used CUDA meanwhile.
  MainLoop main_loop = {};
  Index index = {};
};

struct AnalysisOptions {
  /// The records in a round of the analysis. The graphs and the timeline each hold a few rounds.
  std::size_t round = 65536;

  /// If set, it is given each run's whole timeline in pieces, with the number of the run from 0.
  std::function<void(std::size_t run, const Lanes&)> on_timeline = {};
};

/// Analyses the runs of a trace as their records come, in bounded memory.
class TraceAnalyser {
 public:
  explicit TraceAnalyser(AnalysisOptions options) : options_(std::move(options)) {}

  /// `device` is the one that is being recorded, which the advice has to fit.
  void set_up(const std::optional<DeviceTraits>& device, LoopRules rules, bool timed_by_events);

  /// The run and its processes must last until `end_run`.
  void add(const RecordedRun& run, const RecordedProcess& process, const Call& call);
  void add(const RecordedRun& run, const RecordedProcess& process, Work work);
  template <class SampleOrRange>
  void add_of_thread(const RecordedRun& run, const RecordedProcess& process,
                     const SampleOrRange& record) {
    reader_for(run, process).add(record);
    count_for_round();
  }
  void end_run(const RecordedRun& run);

  /// The device that has run the most work so far.
  std::uint32_t busiest_device() const { return busy_ns_.greatest().first; }

  /// From the start of the current run's first GPU work after --skip to the end of its last.
  Span working() const { return working_.value_or(Span{}); }

  /// No more may be added after this. A second call gives the same.
  const TraceAnalysis& finish();

 private:
  ProcessReader& reader_for(const RecordedRun& run, const RecordedProcess& process);
  void count_for_round();
  RunTotals totals_of(const RecordedRun& run, const LoopAccount& main) const;
  void add_evidence(const RecordedRun& run, const LoopAccount& main, const RunTotals& totals);
  void add_timeline_until(double us);

  AnalysisOptions options_;
  LoopRules rules_;
  Index index_;
  TraceEvidence evidence_;
  Sums<std::uint32_t, std::uint64_t> busy_ns_;
  std::vector<std::vector<LoopAccount>> accounts_;
  std::vector<RunTotals> runs_;
  MainLoop main_loop_;
  std::optional<TraceAnalysis> finished_;

  // The rest is about the current run.
  Timeline timeline_;
  Crews crews_;
  RunAccount account_;
  IdleMeter idle_;
  std::list<ProcessReader> readers_;
  std::uint64_t records_ = 0;  // Calls and work.
  std::uint64_t counted_ = 0;  // Those, and samples and ranges.
  std::optional<Span> working_;
};

}  // namespace jx
