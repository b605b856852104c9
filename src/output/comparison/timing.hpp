#pragma once

#include "output/report/compare_report.hpp"

namespace jx {

/// A board may run each process in one of two modes, which lie at most this far apart.
constexpr double kWidestModesPercent = 20;

/// A change as the logarithm of new over base.
double log_of(double percent);

/// The result is bounded, since two wild runs can put the end of an interval beyond any number.
double percent_of(double log_ratio);

/// "the rate fell from 112 fps to 71 fps". The row has both times.
std::string change_of_rate(const CompareRow& frame);

/// One figure in both reports, with a value for each process.
struct Timing {
  std::vector<double> base_us;
  std::vector<double> new_us;
  /// A change smaller than this never matters. CUDA's events resolve no finer than the default.
  double least_us = 0.5;
};

/// Judges the times of one comparison, which share the risk of a false `slower` and the machine.
class TimeJudge {
 public:
  TimeJudge(const std::vector<Timing>& all, double threshold_percent);

  /// Sets the row's times, change, interval and verdict. Returns whether it is slower by more than
  /// the runs' own noise, whatever the verdict.
  bool judge(const Timing& timing, CompareRow& row) const;

 private:
  /// How far two reports of this many runs may lie apart with nothing changed, beyond what the
  /// runs show, as a logarithm.
  double drift(double runs) const;

  double threshold_percent_;
  double alpha_;
  double machine_noise_ = 0;
};

/// With how many runs on each side rows this noisy would all pass 19 times in 20, had nothing
/// changed. Nothing unless a row is inconclusive and some number of runs would do.
std::optional<int> runs_to_pass(const std::vector<CompareRow>& rows);

}  // namespace jx
