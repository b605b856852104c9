#include "commands/bench/bench.hpp"

#include "base/os/interrupt.hpp"
#include "commands/bench/engine_findings.hpp"
#include "commands/bench/findings.hpp"
#include "commands/bench/recipe.hpp"
#include "commands/bench/rows.hpp"
#include "commands/bench/uploads.hpp"

namespace jx {
namespace {

/// Returns whether every run was finished.
bool repeat_runs(BenchRequest request, const BenchWorkers& workers, const BenchReport& report,
                 std::vector<RunResult>& runs) {
  for (const auto* rows : {&report.results, &report.uploads}) {
    for (const BenchRow& row : *rows) {
      if (row.status == RowStatus::Unsupported) request.left_out.push_back(row.id);
    }
  }
  for (; request.run_index < request.config.runs && !remaining_routes(request).empty();
       ++request.run_index) {
    if (interrupted()) return false;
    runs.push_back(workers.run(request));
    if (!runs.back().complete) return false;
    request.mask_path.clear();
    for (const RouteSamples& samples : runs.back().routes) {
      if (samples.status != RowStatus::Ok) request.left_out.push_back(samples.id);
    }
  }
  return true;
}

void add_recipe(BenchReport& report) {
  const BenchRow* best = by_rank(report.results).front();
  if (!best->ranking) return;
  const auto index = static_cast<std::size_t>(best - report.results.data());
  report.results[index].recipe = recipe_for(routes_of(report.config)[index], report.config);
}

}  // namespace

BenchOutcome run_bench(BenchRequest request, const BenchWorkers& workers, const Board& board) {
  BenchReport report;
  report.machine = describe_machine(std::nullopt, board);
  report.results = plan_rows(request.config, std::nullopt);
  std::vector<RunResult> runs;
  std::vector<std::string> warnings;
  const std::optional<Error> failure = catch_early_end(runs, [&] {
    const Preparation preparation = workers.prepare(request);
    request.config.network = preparation.network;
    if (preparation.config) request.config = *preparation.config;
    if (request.holds_core) report.core = request.core = request.core.value_or(preparation.core);
    warnings = preparation.warnings;
    report.machine = describe_machine(preparation.gpu, board);
    report.results = plan_rows(request.config, preparation.gpu.traits);
    report.uploads = plan_uploads(request.config, preparation.gpu.traits);
    report.complete = repeat_runs(request, workers, report, runs);
  });
  report.config = request.config;
  summarise_runs(runs, report.results);
  summarise_runs(runs, report.uploads);
  report.engine_times = summarise_engine(runs);
  report.findings = bench_findings(report);
  add_engine_cautions(runs, warnings, report.findings);
  if (request.wants_recipe) add_recipe(report);
  return finish_report(std::move(report), failure);
}

}  // namespace jx
