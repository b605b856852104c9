#pragma once

#include "commands/bench/outcome.hpp"
#include "commands/sweep/sweep_run.hpp"

namespace jx {

/// Each function does its job in a new process, and throws an Error if the job gave no result.
struct SweepWorkers {
  std::function<SweepPreparation(const SweepRequest&)> prepare;
  std::function<SweepRunResult(const SweepRequest&)> run;
  double (*now_us)() = jx::now_us;
};

/// The sizes run from `first` to `last`, both included, and grow by `factor`.
std::vector<std::uint64_t> sizes_between(std::uint64_t first, std::uint64_t last, int factor);

/// Prepares once, repeats the run, and sums up, ending as run_bench does. With a `limit_us`, it
/// starts no run that would end after that, and the report's config has the number that it made.
Measured<SweepReport> run_sweep(const SweepConfig& config, std::optional<double> limit_us,
                                const SweepWorkers& workers, const Board& board);

}  // namespace jx
