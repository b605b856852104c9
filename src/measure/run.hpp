#pragma once

#include <functional>

#include "measure/samples.hpp"
#include "measure/verifier.hpp"
#include "os/clock.hpp"
#include "os/interrupt.hpp"
#include "os/worker.hpp"

namespace jx {

/// What a run needs from outside the pipeline.
struct RunHooks {
  double (*now_us)() = jx::now_us;
  double (*cpu_us)() = process_cpu_us;
  void (*sleep_until_us)(double) = jx::sleep_until_us;
  bool (*interrupted)() = jx::interrupted;
  ActivityListener tell = [](const std::string& /*activity*/) {};
  /// The send stage of whole frames, if there is one.
  std::function<void(const std::uint8_t* mask)> send;
};

/// Measures `config.strategies` in this process for about `config.run_us`. They take turns, first
/// with many short frames for the ranking and then with a few whole ones for the attribution.
/// One whose use lingers in the process has its turns after the others have had all theirs.
/// `run_index` varies who goes first. A strategy that fails drops out, and the others go on.
RunResult measure_run(Pipeline& pipeline, const Verifier& verifier, const BenchConfig& config,
                      int run_index, const RunHooks& hooks);

/// The timing of one stage, which `stages` must have.
const StageTiming& find_stage(const std::vector<StageTiming>& stages, Stage stage);

}  // namespace jx
