#include "commands/bench/bench.hpp"

#include "base/os/interrupt.hpp"
#include "base/os/temp_folder.hpp"
#include "cli/bench_request.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/output.hpp"
#include "commands/bench/gpu_users.hpp"
#include "commands/bench/live_turns.hpp"
#include "commands/trace/preflight.hpp"

namespace jx {
namespace {

BenchOutcome measure(BenchOrder order) {
  std::optional<TempFolder> scratch;
  if (order.python) order.request.model.cache_path = scratch.emplace().path() + "/kernels";
  const std::string library = order.python ? find_model_library() : "";
  WorkerSteps steps(order.request.config.runs);
  // Between two workers, any process that has the driver loaded is someone else's.
  GpuUsers others;
  const auto ask = [&](const char* job, const BenchRequest& request, int step) {
    others.look();
    return steps.ask(
        order.python ? order.python->worker_command(library, job) : worker_command(job),
        to_json(request), step);
  };
  const BenchWorkers workers{
      [&](const BenchRequest& request) { return ask(kPrepareJob, request, 0).as<Preparation>(); },
      [&](const BenchRequest& request) {
        return ask(kRunJob, request, request.run_index + 1).as<RunResult>();
      }};
  BenchOutcome outcome = run_bench(order.request, workers, read_this_board());
  others.look();
  if (const auto finding = others.finding()) outcome.report.findings.push_back(*finding);
  return steps.with_conditions(std::move(outcome));
}

Exit bench(const Arguments& arguments) {
  const auto json_path = output_path(arguments, "--json",
                                     {"--image", "--logits", "--model", "--plugin", "--save-mask"});
  BenchOrder order = read_bench_order(arguments);
  const bool takes_turns = join_live_comparison(order.request.config);
  catch_interrupts();
  const BenchOutcome outcome = measure(std::move(order));
  publish(to_json(outcome.report), takes_turns ? std::nullopt : json_path);
  return outcome.exit;
}

}  // namespace

Command bench_command() {
  return {"bench", "Time a segmentation pipeline, and rank the ways to get its mask to the CPU",
          "  jetson-xfer bench\n"
          "  jetson-xfer bench --model model.engine\n"
          "  jetson-xfer bench --size 1920x1080 --inference 25ms --fps 30 --json orin.json\n"
          "  jetson-xfer bench --logits logits.npy --strategy pinned,mapped --save-mask mask.png\n"
          "  jetson-xfer bench --payload mask,rle --in-flight 2 --graph --recipe\n" +
              strategy_list(),
          bench_options(), bench};
}

}  // namespace jx
