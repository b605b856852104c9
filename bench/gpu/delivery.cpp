// From logits ready to the host, by the same code as `bench`, and the bare copies that bound it.

#include "base/checksum.hpp"
#include "base/os/cache.hpp"
#include "base/stats/summary.hpp"
#include "core/workload/ring.hpp"
#include "gpu/cuda/device.hpp"
#include "gpu/kernels/bytes.hpp"
#include "rig.hpp"

namespace jx {
namespace {

constexpr int kDeliveries = 200;

/// With nothing read in between, which keeps the driver's code in the CPU's cache.
double back_to_back_us(const std::function<void(int slot)>& deliver) {
  std::vector<double> times_us;
  for (int i = 0; i < kDeliveries; ++i) {
    const double start_us = now_us();
    deliver(i % kMaxRingSlots);
    times_us.push_back(now_us() - start_us);
  }
  return median(times_us);
}

/// `median_us` is bench's `delivered_us`, and `read_us` its `consumed_us`.
void report_frames(benchmark::State& state, const std::function<ShortFrame()>& next_frame) {
  for (int slot = 0; slot < kMaxRingSlots; ++slot) next_frame();
  std::vector<double> read_us;
  report_median(state, [&] {
    const ShortFrame frame = next_frame();
    read_us.push_back(frame.consumed_us);
    return frame.delivered_us;
  });
  state.counters["read_us"] = median(read_us);
}

void deliver(benchmark::State& state, Input input, const Route& route) {
  Rig& rig = rig_for(input);
  const DeviceTraits device = describe_current_device().traits;
  if (const auto reason = why_unsupported(route, rig.workload.shape, device)) {
    state.SkipWithError(reason->c_str());
    return;
  }
  const RunHooks hooks;
  RouteSamples samples;
  std::unique_ptr<FrameRunner> opened = rig.pipeline.open(route, 0);
  FrameRunner& runner = *opened;
  FrameTimer timer(std::move(opened), route.payload, rig.verifier, hooks, 0, samples);
  report_frames(state, [&] { return timer.short_frame(); });
  state.counters["back_to_back_us"] = back_to_back_us([&](int slot) { runner.deliver(slot); });
  state.counters["bytes"] = static_cast<double>(samples.bytes);
}

/// On the host clock round `deliver`, and then read and flushed as a frame is.
ShortFrame bare_frame(const void* host, std::size_t bytes, const std::function<void()>& deliver) {
  const double start_us = now_us();
  deliver();
  const double delivered_us = now_us();
  benchmark::DoNotOptimize(checksum(host, bytes));
  const ShortFrame frame{delivered_us - start_us, now_us() - start_us};
  evict_from_cpu_caches(host, bytes);
  return frame;
}

/// The route and a bare copy of the mask take turns, a frame each. Both write the route's buffer,
/// which must be page-locked, so that neither gains from where its memory lies.
/// `over_bare` and `read_over_bare` are ratios of medians.
void lock_step(benchmark::State& state, const Route& route) {
  Rig& rig = rig_for(Input::Scene);
  const Stream& stream = rig.pipeline.stream();
  const Buffer mask = upload(rig.verifier.mask(0), stream.get());
  std::unique_ptr<Strategy> strategy =
      make_strategy(route.strategy, buffer_bytes(route.payload, rig.workload.shape));
  void* host = strategy->cpu_address();
  const RunHooks hooks;
  RouteSamples samples;
  FrameTimer timer(
      rig.pipeline.open(route, 0, std::move(strategy), find_strategy(route.strategy).crossing),
      route.payload, rig.verifier, hooks, 0, samples);
  std::vector<ShortFrame> bare;
  report_frames(state, [&] {
    bare.push_back(bare_frame(
        host, mask.bytes(), [&] { copy_and_wait(host, mask.data(), mask.bytes(), stream.get()); }));
    return timer.short_frame();
  });
  const auto bare_median = [&](double ShortFrame::*part) {
    return median(gather(bare, [&](const ShortFrame& frame) { return frame.*part; }));
  };
  state.counters["over_bare"] =
      state.counters["median_us"] / bare_median(&ShortFrame::delivered_us);
  state.counters["read_over_bare"] =
      state.counters["read_us"] / bare_median(&ShortFrame::consumed_us);
}

void time_bare(benchmark::State& state, const Buffer& host,
               const std::function<void(cudaStream_t)>& enqueue) {
  const Stream& stream = rig_for(Input::Scene).pipeline.stream();
  const auto deliver = [&](int /*slot*/) {
    enqueue(stream.get());
    stream.synchronize();
  };
  report_frames(state, [&] { return bare_frame(host.data(), host.bytes(), [&] { deliver(0); }); });
  state.counters["back_to_back_us"] = back_to_back_us(deliver);
  state.counters["bytes"] = static_cast<double>(host.bytes());
}

void bare_copy(benchmark::State& state) {
  const Rig& rig = rig_for(Input::Scene);
  const Buffer from = upload(rig.verifier.mask(0), rig.pipeline.stream().get());
  const Buffer to = pinned_memory(static_cast<std::size_t>(state.range(0)));
  time_bare(state, to, [&](cudaStream_t stream) {
    JX_CUDA(cudaMemcpyAsync(to.data(), from.data(), to.bytes(), cudaMemcpyDeviceToHost, stream));
  });
}

/// What bounds any kernel that writes mapped memory: one that loads nothing and only stores.
void bare_stores(benchmark::State& state) {
  const Buffer to = pinned_memory(static_cast<std::size_t>(state.range(0)), cudaHostAllocMapped);
  void* address = device_address(to);
  time_bare(state, to, [&](cudaStream_t stream) {
    JX_CUDA(launch_fill_pattern(address, to.bytes(), 1, 1, stream));
  });
}

/// nvbandwidth's method: 16 pinned copies queued behind a gate, between two events.
void gated_copies(benchmark::State& state, cudaMemcpyKind kind) {
  constexpr int kCopies = 16;
  const Stream stream;
  const Buffer device = device_memory(256 * kMiB);
  const Buffer host = pinned_memory(device.bytes());
  JX_CUDA(launch_fill_pattern(device.data(), device.bytes(), 1, 1, stream.get()));
  copy_and_wait(host.data(), device.data(), host.bytes(), stream.get());
  const Buffer& from = kind == cudaMemcpyDeviceToHost ? device : host;
  const Buffer& to = kind == cudaMemcpyDeviceToHost ? host : device;
  const auto enqueue = [&] {
    for (int i = 0; i < kCopies; ++i) {
      JX_CUDA(cudaMemcpyAsync(to.data(), from.data(), to.bytes(), kind, stream.get()));
    }
  };
  report_median(state, [&] { return gated_us(stream, enqueue) / kCopies; });
  state.counters["gb_per_s"] = static_cast<double>(to.bytes()) / state.counters["median_us"] / 1e3;
}

/// What `bench` adds to a frame by timing it. The frames that it ranks and those of `frame_us` have
/// only readings of the clock. Those that it splits into stages have events too, and for them
/// `events_add_us` is the median difference between neighbouring frames with and without.
void own_timers(benchmark::State& state, const char* strategy) {
  Rig& rig = rig_for(Input::Scene);
  const std::unique_ptr<FrameRunner> runner = rig.pipeline.open({strategy}, 0);
  const auto time_us = [](auto work) {
    const double start_us = now_us();
    work();
    return now_us() - start_us;
  };
  std::vector<double> added_us;
  report_median(state, [&] {
    const double bare_us = time_us([&] { runner->run_frame(0); });
    added_us.push_back(time_us([&] { runner->run_stages(0, false); }) - bare_us);
    return time_us([] {
      for (int i = 0; i < 3; ++i) benchmark::DoNotOptimize(now_us());
      for (int i = 0; i < 2; ++i) benchmark::DoNotOptimize(process_cpu_us());
    });
  });
  state.counters["events_add_us"] = median(added_us);
}

void on_the_host_clock(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Iterations(kDeliveries)->Unit(benchmark::kMicrosecond);
}

void a_few_times(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Iterations(2)->Unit(benchmark::kMillisecond);
}

/// One attach slows the whole process, so that strategy is left to `bench`, which runs it last.
bool register_deliveries() {
  const auto add = [](Input input, const Route& route) {
    const std::string name = "deliver/" + route.id() + (input == Input::Random ? "/random" : "");
#ifndef __clang_analyzer__  // it cannot see that the library keeps what it allocates here
    benchmark::RegisterBenchmark(name.c_str(), &deliver, input, route)->Apply(on_the_host_clock);
#endif
  };
  for (const StrategyInfo& strategy : all_strategies()) {
    if (!strategy.lingers) add(Input::Scene, {strategy.name});
  }
  for (const char* strategy : {"pinned", "mapped"}) {
    add(Input::Random, {strategy});
    add(Input::Scene, {strategy, Payload::Uint8, Postprocess::Fused, 1, true});
    add(Input::Scene, {strategy, Payload::Rle});
    add(Input::Random, {strategy, Payload::Rle});
    add(Input::Scene, {strategy, Payload::Rle, Postprocess::Fused, 1, true});
    add(Input::Scene, {strategy, Payload::Runs});
    add(Input::Random, {strategy, Payload::Runs});
  }
  for (const Payload payload : {Payload::Uint8, Payload::Rle, Payload::Runs}) {
    const Route route{"mapped", payload, Postprocess::Fused, 1, true};
#ifndef __clang_analyzer__
    benchmark::RegisterBenchmark(("lock_step/" + route.id()).c_str(), &lock_step, route)
        ->Apply(on_the_host_clock);
#endif
  }
  return true;
}

[[maybe_unused]] const bool kRegistered = register_deliveries();
BENCHMARK(bare_copy)->Arg(16)->Arg(2 << 20)->Apply(on_the_host_clock);
BENCHMARK(bare_stores)->Arg(16)->Arg(2 << 20)->Apply(on_the_host_clock);
BENCHMARK_CAPTURE(own_timers, pinned, "pinned")->Apply(on_the_host_clock);
BENCHMARK_CAPTURE(own_timers, mapped, "mapped")->Apply(on_the_host_clock);
BENCHMARK_CAPTURE(gated_copies, to_host, cudaMemcpyDeviceToHost)->Apply(a_few_times);
BENCHMARK_CAPTURE(gated_copies, to_device, cudaMemcpyHostToDevice)->Apply(a_few_times);

}  // namespace
}  // namespace jx
