#pragma once

#include "report/compare_report.hpp"

namespace jx {

/// One figure in both reports, with a value for each process.
struct Timing {
  std::vector<double> base_us;
  std::vector<double> new_us;
  /// A change smaller than this never matters. CUDA's events resolve no finer than the default.
  double least_us = 0.5;
};

/// Sets the row's times, change, interval and verdict. `rows_tested` is how many rows share the
/// risk of a false `slower`.
void judge_time(const Timing& timing, double threshold_percent, std::size_t rows_tested,
                CompareRow& row);

/// With how many runs on each side rows this noisy would all pass 19 times in 20, had nothing
/// changed. Nothing unless a row is inconclusive and some number of runs would do.
std::optional<int> runs_to_pass(const std::vector<CompareRow>& rows);

}  // namespace jx
