#include "commands/bench/bench.hpp"

#include "base/os/interrupt.hpp"
#include "cli/bench_request.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/output.hpp"
#include "commands/bench/live_turns.hpp"

namespace jx {
namespace {

BenchOutcome measure(const BenchRequest& first_request) {
  WorkerSteps steps(first_request.config.runs);
  const BenchWorkers workers{
      [&](const BenchRequest& request) {
        return steps.ask(kPrepareJob, to_json(request), 0).as<Preparation>();
      },
      [&](const BenchRequest& request) {
        return steps.ask(kRunJob, to_json(request), request.run_index + 1).as<RunResult>();
      }};
  return steps.with_conditions(run_bench(first_request, workers, read_this_board()));
}

Exit bench(const Arguments& arguments) {
  const auto json_path = output_path(arguments, "--json", {"--image", "--logits", "--save-mask"});
  BenchRequest request = read_bench_request(arguments);
  const bool takes_turns = join_live_comparison(request.config);
  catch_interrupts();
  const BenchOutcome outcome = measure(request);
  publish(to_json(outcome.report), takes_turns ? std::nullopt : json_path);
  return outcome.exit;
}

}  // namespace

Command bench_command() {
  return {"bench", "Time a segmentation pipeline, and rank the ways to get its mask to the CPU",
          "  jetson-xfer bench\n"
          "  jetson-xfer bench --size 1920x1080 --inference 25ms --fps 30 --json orin.json\n"
          "  jetson-xfer bench --logits logits.npy --strategy pinned,mapped --save-mask mask.png\n"
          "  jetson-xfer bench --payload mask,rle --in-flight 2 --graph --recipe\n" +
              strategy_list(),
          bench_options(), bench};
}

}  // namespace jx
