// Is the split of the blocking call right? Each figure that `bench` reports is set against one
// that is measured another way in the same run.

#include "base/checksum.hpp"
#include "base/stats/summary.hpp"
#include "commands/bench/calibrate.hpp"
#include "commands/bench/rows.hpp"
#include "commands/bench/run.hpp"
#include "core/workload/scene.hpp"
#include "rig.hpp"

namespace jx {
namespace {

/// A pinned copy between two events. One onto lines that the CPU has just read can be slower,
/// since they must first leave its cache.
double bare_copy_us(const CudaPipeline& pipeline, bool cpu_reads) {
  const std::size_t bytes = pipeline.workload().shape.frame.area();
  const Buffer from = device_memory(bytes);
  const Buffer to = pinned_memory(bytes);
  std::vector<double> times_us(200);
  for (double& time_us : times_us) {
    time_us = gated_us(pipeline.stream(), [&] {
      JX_CUDA(cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDeviceToHost,
                              pipeline.stream().get()));
    });
    if (cpu_reads) benchmark::DoNotOptimize(checksum(to.data(), bytes));
  }
  return median(times_us);
}

void attribution(benchmark::State& state, const char* strategy) {
  BenchConfig config;
  config.strategies = {strategy};
  config.inference_us = static_cast<double>(state.range(0)) * 1e3;
  const Workload workload{config.shape, street_scene(config.shape.frame, config.shape.classes),
                          std::nullopt, config.inference_us == 0};
  CudaPipeline pipeline(workload);
  pipeline.set_network(calibrate(config.inference_us, [&](NetworkSize size) {
                         pipeline.set_network(size);
                         return pipeline.time_inference_us();
                       }).size);
  const Verifier verifier(pipeline, config.shape);
  std::vector<RunResult> runs;
  while (state.KeepRunning())
    runs.push_back(measure_run(pipeline, verifier, config, routes_of(config), 0, {}));
  std::vector<BenchRow> rows = plan_rows(config, std::nullopt);
  summarise_runs(runs, rows);
  if (!rows[0].attribution) {
    state.SkipWithError(rows[0].reason.value_or("not measured").c_str());
    return;
  }
  const Blocking& blocking = rows[0].attribution->blocking;
  state.counters["wait_us"] = blocking.split.wait_us;
  state.counters["saved_by_sync_us"] = blocking.call_us - blocking.after_sync_us;
  state.counters["wait/saved"] = blocking.split.wait_us / state.counters["saved_by_sync_us"];
  if (rows[0].crossing != Crossing::Copy) return;
  state.counters["transfer_us"] = blocking.split.transfer_us;
  state.counters["bare_copy_us"] = bare_copy_us(pipeline, false);
  state.counters["bare_copy_after_read_us"] = bare_copy_us(pipeline, true);
  state.counters["transfer/bare"] = blocking.split.transfer_us / state.counters["bare_copy_us"];
}

void with_and_without_inference(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("inference_ms")->Arg(40)->Arg(0)->Iterations(1)->Unit(benchmark::kSecond);
}

BENCHMARK_CAPTURE(attribution, pageable, "pageable")->Apply(with_and_without_inference);
BENCHMARK_CAPTURE(attribution, pinned, "pinned")->Apply(with_and_without_inference);

}  // namespace
}  // namespace jx
