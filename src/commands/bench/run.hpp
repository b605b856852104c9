#pragma once

#include "commands/bench/frames.hpp"

namespace jx {

/// Measures `routes` in this process for about `config.run_us`. They take turns: with many short
/// frames for the ranking, with a few whole ones for the attribution, and then with several frames
/// in flight if that is asked for. A strategy whose use lingers in the process has its turns after
/// the others have had all theirs. `run_index` varies who goes first. A route that fails drops out,
/// and the others go on.
RunResult measure_run(Pipeline& pipeline, const Verifier& verifier, const BenchConfig& config,
                      const std::vector<Route>& routes, int run_index, const RunHooks& hooks);

/// The timing of one stage, which `stages` must have.
const StageTiming& find_stage(const std::vector<StageTiming>& stages, Stage stage);

}  // namespace jx
