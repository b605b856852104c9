#pragma once

#include "base/text.hpp"
#include "commands/compare/compare.hpp"
#include "output/report/bench_report.hpp"

namespace jx {

/// A complete report with a row "row0", "row1"... for each list, and a run for each value in it.
inline BenchReport bench_of(const std::vector<std::vector<double>>& rows_us) {
  BenchReport report;
  report.complete = true;
  for (const std::vector<double>& runs_us : rows_us) {
    BenchRow row;
    row.id = row.strategy = "row" + std::to_string(report.results.size());
    row.status = RowStatus::Ok;
    for (const double us : runs_us) row.runs.push_back({{us}, {us}, {us}, {us}, {us}, {us}});
    report.results.push_back(row);
  }
  return report;
}

/// Through their saved bytes, as the command does.
template <class Kind>
CompareReport compared(const Kind& base, const Kind& now, const CompareConfig& config = {}) {
  return compare_reports({"the base", Json::parse(to_json(base).dump_line())},
                         {"the new", Json::parse(to_json(now).dump_line())}, config);
}

/// "same slower".
inline std::string verdicts_of(const CompareReport& report) {
  std::vector<std::string> names;
  names.reserve(report.results.size());
  for (const CompareRow& row : report.results) names.push_back(name_of(row.verdict));
  return join(names, " ");
}

}  // namespace jx
