#pragma once

#include "commands/bench/jobs.hpp"
#include "commands/bench/outcome.hpp"

namespace jx {

/// Each function does its job in a new process, and throws an Error if the job gave no result.
struct BenchWorkers {
  std::function<Preparation(const BenchRequest&)> prepare;
  std::function<RunResult(const BenchRequest&)> run;
};

using BenchOutcome = Measured<BenchReport>;

/// Prepares once, repeats the run, and sums up. Bad input and a missing GPU are thrown, since they
/// leave nothing to report. Any other early end gives a report marked incomplete.
BenchOutcome run_bench(BenchRequest request, const BenchWorkers& workers, const Board& board);

}  // namespace jx
