// The kernels alone, writing device memory.

#include "core/workload/ring.hpp"
#include "gpu/kernels/postprocess.hpp"
#include "gpu/payload_writer.hpp"
#include "rig.hpp"

namespace jx {
namespace {

/// Launches are timed in a batch, over which the two events' own cost is spread. They take the
/// slots' logits in turn, which may stay in the GPU's cache, as a network's output would.
template <class Launch>
void time_launches(benchmark::State& state, const CudaPipeline& pipeline, Launch launch) {
  constexpr int kBatch = 4 * kMaxRingSlots;
  const auto enqueue = [&] {
    for (int i = 0; i < kBatch; ++i) launch(pipeline.ready_logits(i % kMaxRingSlots));
  };
  report_median(state, [&] { return gated_us(pipeline.stream(), enqueue) / kBatch; });
}

void kernel(benchmark::State& state, Input input, Payload payload, Postprocess way) {
  const Rig& rig = rig_for(input);
  const PayloadWriter writer(payload, way, rig.workload.shape);
  const Buffer out = device_memory(payload_capacity(payload, rig.workload.shape));
  time_launches(state, rig.pipeline, [&](const float* logits) {
    writer.enqueue(logits, out.data(), rig.pipeline.stream().get());
  });
}

void plain_kernel(benchmark::State& state) {
  const Rig& rig = rig_for(Input::Scene);
  const Buffer mask = device_memory(rig.workload.shape.frame.area());
  time_launches(state, rig.pipeline, [&](const float* logits) {
    JX_CUDA(launch_plain_upsample_argmax(upsampling_of(logits, rig.workload.shape),
                                         mask.as<std::uint8_t>(), rig.pipeline.stream().get()));
  });
}

/// What makes an input easy or hard: its mask's runs, and the share of its cells whose pixels all
/// have one class.
void input_facts(benchmark::State& state, Input input) {
  const Rig& rig = rig_for(input);
  const Shape& shape = rig.workload.shape;
  const std::vector<Tap> across = taps(shape.grid.width, shape.frame.width);
  const std::vector<Tap> down = taps(shape.grid.height, shape.frame.height);
  const Mask& mask = rig.verifier.mask(0);
  constexpr int kMixed = -1;
  std::map<std::pair<std::size_t, std::size_t>, int> cells;
  while (state.KeepRunning()) {
    double runs = 0;
    for (std::size_t i = 0; i < mask.size(); ++i) {
      const std::size_t x = i % across.size();
      runs += x == 0 || mask[i] != mask[i - 1] ? 1 : 0;
      int& cell = cells.try_emplace({down[i / across.size()].first, across[x].first}, mask[i])
                      .first->second;
      if (cell != mask[i]) cell = kMixed;
    }
    state.counters["runs"] = runs;
  }
  const auto mixed = std::count_if(cells.begin(), cells.end(),
                                   [](const auto& cell) { return cell.second == kMixed; });
  state.counters["one_class_cells"] =
      1 - static_cast<double>(mixed) / static_cast<double>(cells.size());
}

void in_batches(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Iterations(20)->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(kernel, fused, Input::Scene, Payload::Uint8, Postprocess::Fused)
    ->Apply(in_batches);
BENCHMARK_CAPTURE(kernel, fused_random, Input::Random, Payload::Uint8, Postprocess::Fused)
    ->Apply(in_batches);
BENCHMARK_CAPTURE(kernel, separate, Input::Scene, Payload::Uint8, Postprocess::Separate)
    ->Apply(in_batches);
BENCHMARK_CAPTURE(kernel, fused_and_rle, Input::Scene, Payload::Rle, Postprocess::Fused)
    ->Apply(in_batches);
BENCHMARK(plain_kernel)->Apply(in_batches);
BENCHMARK_CAPTURE(input_facts, scene, Input::Scene)->Iterations(1);
BENCHMARK_CAPTURE(input_facts, random, Input::Random)->Iterations(1);

}  // namespace
}  // namespace jx
