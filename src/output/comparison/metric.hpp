#pragma once

#include "output/report/compare_report.hpp"

namespace jx {

/// Which figure is compared, and which statistic of each run's samples stands for the run.
struct Metric {
  std::string figure;
  bool p99 = false;

  double of(const std::vector<double>& samples) const;
};

/// Reads `config.metric`: "transfer", "p99" or "delivered-p99". The first of `figures` is the usual
/// one. Writes its full name back. Throws InputError.
Metric choose_metric(CompareConfig& config, const std::vector<std::string>& figures);

/// Throws InputError if a metric was asked of reports that time nothing.
void refuse_metric(const CompareConfig& config);

}  // namespace jx
