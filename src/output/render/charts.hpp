#pragma once

#include "output/render/formats.hpp"

namespace jx {

// Each function gives HTML figures, or nothing where there is nothing to draw.

/// The CPU's and the GPU's lanes with the wait shaded, and with `zooms` closer up where the wait
/// hides the rest.
std::string lanes_chart(const Lanes& lanes, const std::string& title, bool zooms = true);

/// A usual frame, the worst one, the frame times, and the source with its figures.
std::string loop_charts(const LoopSummary& loop, bool names_loop);

/// What a CPU timer says of each stage, beside what it took.
std::string stage_chart(const BenchRow& row);

/// What a CPU timer says of each line of a trace, beside the line's own time.
std::string line_chart(const TraceReport& report);

struct Distribution {
  std::string name;
  std::vector<std::vector<double>> runs_us;
};

/// All the distributions share one axis.
std::string distribution_chart(const std::vector<Distribution>& all, const std::string& title);

/// Latency and rate against size, for each mode.
std::string sweep_charts(const SweepReport& report);

/// Each row's change and interval, against the threshold.
std::string change_chart(const CompareReport& report);

}  // namespace jx
