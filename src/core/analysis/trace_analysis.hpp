#pragma once

#include <memory>

#include "core/analysis/process_reader.hpp"
#include "core/analysis/trace_rows.hpp"
#include "core/model/finding.hpp"

namespace jx {

struct TraceAnalysis {
  std::vector<LineTotals> lines;  ///< Most blocked first.
  std::vector<RunTotals> runs;
  std::vector<Finding> findings;  ///< Errors, and then by the time at stake.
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
  void set_up(const std::optional<DeviceTraits>& device, double skip_us, bool timed_by_events);

  /// The run and its processes must last until `end_run`.
  void add(const RecordedRun& run, const RecordedProcess& process, const Call& call);
  void add(const RecordedRun& run, const RecordedProcess& process, Work work);
  void end_run(const RecordedRun& run);

  /// The device that has run the most work so far.
  std::uint32_t busiest_device() const { return busy_ns_.greatest().first; }

  /// From the start of the current run's first GPU work after --skip to the end of its last.
  Span working() const { return working_.value_or(Span{}); }

  TraceAnalysis finish();

 private:
  ProcessReader& reader_for(const RecordedRun& run, const RecordedProcess& process);
  void count_record();
  void add_timeline_until(double us);

  AnalysisOptions options_;
  double skip_us_ = 0;
  Index index_;
  TraceEvidence evidence_;
  Sums<std::uint32_t, std::uint64_t> busy_ns_;
  std::vector<RunAccount> accounts_;
  std::vector<RunTotals> runs_;

  // The rest is about the current run.
  Timeline timeline_;
  RunAccount account_;
  std::list<ProcessReader> readers_;
  std::uint64_t records_ = 0;
  std::optional<Span> working_;
};

}  // namespace jx
