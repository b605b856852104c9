#include "measure/bench.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/bench_request.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "os/interrupt.hpp"
#include "os/terminal.hpp"
#include "platform/sampler.hpp"
#include "report/condition_findings.hpp"

namespace jx {
namespace {

/// A worker speaks at every turn. The longest turn is three frames at the lowest --fps, or a CPU
/// reference of the largest frame on a small board.
constexpr double kSilenceLimitUs = 300e6;

BenchOutcome measure(const BenchRequest& first_request) {
  const ProgressLine progress;
  Sampler sampler;
  const int runs = first_request.config.runs;
  const auto ask = [&](const char* job, const BenchRequest& request, int step) {
    const std::string prefix = step == 0 ? "" : strf("run {} of {}: ", step, runs);
    return ask_worker(job, to_json(request), kSilenceLimitUs, [&](const std::string& activity) {
      sampler.mark(starts_with(activity, "ranking") || starts_with(activity, "timing"));
      progress.show(step / (runs + 1.0), prefix + activity);
    });
  };
  const BenchWorkers workers{
      [&](const BenchRequest& request) { return ask(kPrepareJob, request, 0).as<Preparation>(); },
      [&](const BenchRequest& request) {
        return ask(kRunJob, request, request.run_index + 1).as<RunResult>();
      }};
  BenchOutcome outcome = run_bench(first_request, workers, read_this_board());
  outcome.report.machine.conditions = sampler.conditions();
  add_condition_findings(outcome.report.machine, outcome.report.findings);
  return outcome;
}

Exit bench(const Arguments& arguments) {
  const auto json_path = output_path(arguments, "--json", {"--image", "--logits", "--save-mask"});
  const BenchRequest request = read_bench_request(arguments);
  catch_interrupts();
  const BenchOutcome outcome = measure(request);
  publish(to_json(outcome.report), json_path);
  return outcome.exit;
}

}  // namespace

Command bench_command() {
  return {"bench", "Time a segmentation pipeline, and rank the ways to get its mask to the CPU",
          "  jetson-xfer bench\n"
          "  jetson-xfer bench --size 1920x1080 --inference 25ms --fps 30 --json orin.json\n"
          "  jetson-xfer bench --logits logits.npy --strategy pinned,mapped --save-mask mask.png\n"
          "\nStrategies:\n  " +
              join(strategy_names(), ", "),
          bench_options(), bench};
}

}  // namespace jx
