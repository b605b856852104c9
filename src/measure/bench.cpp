#include "measure/bench.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "measure/findings.hpp"
#include "measure/rows.hpp"
#include "os/interrupt.hpp"

namespace jx {
namespace {

/// Returns whether every run was finished.
bool repeat_runs(BenchRequest request, const BenchWorkers& workers,
                 const std::vector<BenchRow>& rows, std::vector<RunResult>& runs) {
  std::vector<std::string>& contenders = request.config.strategies;
  contenders.clear();
  for (const BenchRow& row : rows) {
    if (row.status != RowStatus::Unsupported) contenders.push_back(row.strategy);
  }
  for (; request.run_index < request.config.runs && !contenders.empty(); ++request.run_index) {
    if (interrupted()) return false;
    runs.push_back(workers.run(request));
    if (!runs.back().complete) return false;
    request.mask_path.clear();
    contenders.clear();
    for (const StrategySamples& samples : runs.back().strategies) {
      if (samples.status == RowStatus::Ok) contenders.push_back(samples.strategy);
    }
  }
  return true;
}

Exit exit_for(const BenchReport& report) {
  const auto any = [&](RowStatus status) {
    return std::any_of(report.results.begin(), report.results.end(),
                       [&](const BenchRow& row) { return row.status == status; });
  };
  if (any(RowStatus::WrongMask)) return Exit::Against;
  if (any(RowStatus::Failed)) return Exit::RunFailed;
  return report.complete && any(RowStatus::Ok) ? Exit::Ok : Exit::NoVerdict;
}

}  // namespace

BenchOutcome run_bench(BenchRequest request, const BenchWorkers& workers, const Board& board) {
  BenchReport report;
  report.machine = describe_machine(std::nullopt, board);
  report.results = plan_rows(request.config, std::nullopt);
  std::vector<RunResult> runs;
  std::optional<Error> failure;
  try {
    const Preparation preparation = workers.prepare(request);
    request.config.network = preparation.network;
    report.machine = describe_machine(preparation.gpu, board);
    report.results = plan_rows(request.config, preparation.gpu.traits);
    report.complete = repeat_runs(request, workers, report.results, runs);
  } catch (const Error& error) {
    const bool refused = error.exit() == Exit::BadInput || error.exit() == Exit::CannotRun;
    if (refused && runs.empty()) throw;
    failure = error;
  }
  report.config = request.config;
  summarise_runs(runs, report.results);
  report.findings = bench_findings(report);
  if (failure && failure->exit() != Exit::NoVerdict) {
    report.findings.insert(
        report.findings.begin(),
        {failure->exit() == Exit::Against ? "wrong-mask" : "run-failed", Severity::Error,
         Basis::Measured, strf("The run failed: {}.", failure->what()), ""});
  }
  const Exit exit = worst(exit_for(report), failure ? failure->exit() : Exit::Ok);
  return {std::move(report), exit};
}

}  // namespace jx
