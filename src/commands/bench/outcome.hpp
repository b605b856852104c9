#pragma once

#include <algorithm>

#include "base/format.hpp"
#include "output/report/bench_report.hpp"

namespace jx {

// How `bench` and `sweep` end.

template <class MadeReport>
struct Measured {
  MadeReport report;
  Exit exit = Exit::Ok;
};

/// Runs `measure`, which adds to `runs`, and returns the error that ended it early. Bad input and a
/// missing GPU are thrown on unless there is a run to report.
template <class Measure, class Runs>
std::optional<Error> catch_early_end(const Runs& runs, Measure measure) {
  try {
    measure();
  } catch (const Error& error) {
    const bool refused = error.exit() == Exit::BadInput || error.exit() == Exit::CannotRun;
    if (refused && runs.empty()) throw;
    return error;
  }
  return std::nullopt;
}

/// Puts the failure, if any, first among the findings, and settles the exit code.
template <class MadeReport>
Measured<MadeReport> finish_report(MadeReport report, const std::optional<Error>& failure) {
  if (failure && failure->exit() != Exit::NoVerdict) {
    report.findings.insert(
        report.findings.begin(),
        {failure->exit() == Exit::Against ? "wrong-mask" : "run-failed", Severity::Error,
         Basis::Measured, strf("The run failed: {}.", failure->what()), ""});
  }
  const auto any = [&](RowStatus status) {
    const auto has_status = [&](const auto& row) { return row.status == status; };
    if constexpr (std::is_same_v<MadeReport, BenchReport>) {
      if (std::any_of(report.uploads.begin(), report.uploads.end(), has_status)) return true;
    }
    return std::any_of(report.results.begin(), report.results.end(), has_status);
  };
  Exit exit = report.complete && any(RowStatus::Ok) ? Exit::Ok : Exit::NoVerdict;
  if (any(RowStatus::Failed)) exit = Exit::RunFailed;
  if (any(RowStatus::WrongMask) || any(RowStatus::WrongData)) exit = Exit::Against;
  return {std::move(report), worst(exit, failure ? failure->exit() : Exit::Ok)};
}

}  // namespace jx
