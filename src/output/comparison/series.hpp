#pragma once

#include "output/report/sweep_report.hpp"
#include "output/report/trace_report.hpp"

namespace jx {

/// A time that is worth following from commit to commit, under a name that edits do not change.
struct Series {
  std::string name;
  std::vector<double> runs_us;
};

// Each run's time is the one that a comparison takes. A trace's lines are summed.
std::vector<Series> series_of(const BenchReport& report);
std::vector<Series> series_of(const SweepReport& report);
std::vector<Series> series_of(const TraceReport& report);

}  // namespace jx
