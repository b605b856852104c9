#include "rig.hpp"

#include "base/random.hpp"
#include "base/stats/summary.hpp"
#include "core/workload/scene.hpp"
#include "gate.hpp"

namespace jx {
namespace {

Workload workload_of(Input input) {
  const Shape shape = BenchConfig().shape;
  Workload workload{shape, street_scene(shape.frame, shape.classes), std::nullopt, false};
  if (input == Input::Scene) return workload;
  Random random(1);
  workload.logits = {shape.grid, shape.classes, std::vector<float>(shape.logit_count())};
  for (float& value : workload.logits->values) value = static_cast<float>(random.uniform(-8, 8));
  return workload;
}

Pipeline& with_smallest_network(CudaPipeline& pipeline) {
  pipeline.set_network({});
  return pipeline;
}

}  // namespace

Rig::Rig(Input input)
    : workload(workload_of(input)),
      pipeline(workload),
      verifier(with_smallest_network(pipeline), workload.shape) {}

Rig& rig_for(Input input) {
  static std::map<Input, Rig> rigs;
  return rigs.try_emplace(input, input).first->second;
}

double gated_us(const Stream& stream, const std::function<void()>& enqueue) {
  constexpr long long kLongestGateNs = 200'000'000;
  const Event start;
  const Event end;
  for (long long ns = 200'000; ns < kLongestGateNs; ns *= 4) {
    JX_CUDA(launch_gate(ns, stream.get()));
    start.record(stream.get());
    enqueue();
    end.record(stream.get());
    const bool was_held = !start.has_happened();
    stream.synchronize();
    if (was_held) return end.us_since(start);
  }
  throw Error(Exit::RunFailed, "the work could not be queued behind the gate");
}

void report_median(benchmark::State& state, const std::function<double()>& time_us) {
  time_us();
  std::vector<double> times_us;
  while (state.KeepRunning()) {
    times_us.push_back(time_us());
    state.SetIterationTime(times_us.back() / 1e6);
  }
  state.counters["median_us"] = median(times_us);
}

}  // namespace jx
