#pragma once

#include "output/comparison/metric.hpp"
#include "output/comparison/rows.hpp"

namespace jx {

/// Puts each line's upload row back into its other row, as a report without `rows_by_direction`
/// has them. Only what a comparison reads is merged.
TraceReport with_one_row_a_line(TraceReport report);

/// The lines that ran in the steady state, matched by what they say and do, not by their numbers.
std::vector<RowPair<LineTotals>> pair_lines(const TraceReport& base, const TraceReport& now);

/// Whether we stopped any run of the program.
bool was_stopped(const TraceReport& report);

/// A count for each frame, and what it may truly be, given the runs and a call cut off at an edge.
struct Rate {
  double mean = 0;
  double least = 0;
  double most = 0;
};

/// One trace's figures for each frame. Where it has no loop, a run counts as a frame.
class TraceSide {
 public:
  /// `frames_scale` turns the report's frames into those of the other side.
  explicit TraceSide(const TraceReport& report, double frames_scale = 1);

  /// Of the runs that count: those with a loop, or all if none has one.
  std::size_t runs() const { return runs_.size(); }
  const FrameLoop* loop() const;

  /// Of a null line, these are 0.
  Rate calls(const LineTotals* line) const;
  Rate bytes(const LineTotals* line) const;

  // These have a value for each run.
  /// The steady time over the frames, so that a stall counts, or else the 99th percentile.
  std::vector<double> period_us(bool p99) const;
  /// Empty if the report did not count its late frames.
  std::vector<double> late_share() const;
  std::vector<double> gpu_busy_us() const;
  /// Throws InputError if the report is too old to have the metric.
  std::vector<double> line_us(const LineTotals& line, const Metric& metric) const;

 private:
  double frames(std::size_t run) const;
  Rate rate(const LineTotals* line, std::uint64_t LineRun::*count) const;
  double blocked_us(const LineRun& run, std::size_t index, const Metric& metric) const;

  const TraceReport& report_;
  double frames_scale_;
  std::vector<std::size_t> runs_;
};

}  // namespace jx
