#pragma once

#include "output/report/compare_report.hpp"

namespace jx {

/// A report, and what to call it in a message.
struct NamedReport {
  std::string name;
  Json document;
};

/// Judges `now` against `base`. Throws InputError, naming the report at fault, for a damaged one,
/// for two kinds, or for a kind or a metric that cannot be compared.
CompareReport compare_reports(const NamedReport& base, const NamedReport& now,
                              const CompareConfig& config);

/// Sums up the rows and the differences, and drops the rows if the reports are not comparable.
void decide_gate(CompareReport& report);

}  // namespace jx
