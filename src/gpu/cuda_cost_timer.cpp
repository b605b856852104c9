#include "gpu/cuda_cost_timer.hpp"

#include <numeric>

#include "base/checksum.hpp"
#include "base/os/clock.hpp"
#include "gpu/cuda/device.hpp"
#include "gpu/cuda/graph.hpp"
#include "gpu/cuda/memory.hpp"
#include "gpu/kernels/bytes.hpp"
#include "gpu/kernels/paint.hpp"

namespace jx {
namespace {

class CudaCostTimer : public CostTimer {
 public:
  CallCosts time_calls() override {
    constexpr int kFew = 8;
    const auto launch_graph = [&] { graph_.launch(stream_.get()); };
    CallCosts costs;

    costs.launch_us = warm_us(1, [&] { launch(CallCosts::kKernels); }) / CallCosts::kKernels;
    costs.event_us = warm_us(kFew, [&] { begun_.record(stream_.get()); });
    costs.sync_us = warm_us(kFew, [&] { stream_.synchronize(); });
    std::uint32_t word = 0;
    costs.small_copy_us =
        warm_us(kFew, [&] { copy_and_wait(&word, words_.data(), sizeof word, stream_.get()); });
    costs.queued_kernel_us =
        queued_us(costs.launch_us * CallCosts::kKernels, [&] { launch(CallCosts::kKernels); });
    costs.short_graph_us = warm_us(1, [&] { short_graph_.launch(stream_.get()); });
    costs.graph_us = warm_us(1, launch_graph);
    costs.graph_kernel_us = queued_us(costs.graph_us, launch_graph);
    return costs;
  }

  CopyCost time_copy(Direction direction, std::uint64_t bytes) override {
    if (on_gpu_.bytes() < bytes) {
      on_gpu_ = device_memory(bytes);
      pageable_ = pageable_memory(bytes);
      pinned_ = pinned_memory(bytes);
    }
    CopyCost cost{direction, bytes};
    time_copy_through(pageable_.data(), cost, cost.pageable_us, cost.pageable_cpu_us);
    time_copy_through(pinned_.data(), cost, cost.pinned_us, cost.pinned_cpu_us);
    return cost;
  }

 private:
  static constexpr std::size_t kWordsBytes = 16;

  void launch(int kernels) const {
    for (int i = 0; i < kernels; ++i)
      JX_CUDA(launch_fill_pattern(words_.data(), kWordsBytes, 0, 1, stream_.get()));
  }

  /// The thread's mean time for `call`. The stream is idle before the first and after the last.
  template <class Calls>
  double host_us(int times, Calls call) const {
    const double start_us = now_us();
    for (int i = 0; i < times; ++i) call();
    const double each_us = (now_us() - start_us) / times;
    stream_.synchronize();
    return each_us;
  }

  /// The same, once another process's turn no longer shows in the caches.
  template <class Calls>
  double warm_us(int times, Calls call) const {
    host_us(times, call);
    return host_us(times, call);
  }

  /// The GPU's time for each kernel, with a kernel ahead that lasts until all have been launched.
  template <class Calls>
  double queued_us(double launching_us, Calls enqueue) const {
    PaintJob gate{};
    gate.output = {words_.as<unsigned char>(), 0, 1, 1, 1, 0, 1};
    gate.duration_ns = static_cast<long long>(std::min(2 * launching_us + 100, 2e4) * 1e3);
    JX_CUDA(launch_paint(gate, stream_.get()));
    begun_.record(stream_.get());
    enqueue();
    ended_.record(stream_.get());
    stream_.synchronize();
    return ended_.us_since(begun_) / CallCosts::kKernels;
  }

  void time_copy_through(void* host, const CopyCost& copy, double& copy_us, double& cpu_us) {
    const bool downloads = copy.direction == Direction::ToHost;
    // Unlike memset, ordinary code has to fetch each line before it writes there.
    auto* const words = static_cast<std::uint32_t*>(host);
    if (!downloads)
      cpu_us = host_us(1, [&] { std::iota(words, words + copy.bytes / sizeof *words, 0U); });
    copy_us = host_us(1, [&] {
      copy_and_wait(downloads ? host : on_gpu_.data(), downloads ? on_gpu_.data() : host,
                    copy.bytes, stream_.get());
    });
    if (downloads) cpu_us = host_us(1, [&] { checksum(host, copy.bytes); });
  }

  Stream stream_;
  Event begun_;
  Event ended_;
  Buffer words_ = device_memory(kWordsBytes);
  Graph short_graph_{stream_.get(), [this] { launch(1); }};
  Graph graph_{stream_.get(), [this] { launch(CallCosts::kKernels); }};
  Buffer on_gpu_;
  Buffer pageable_;
  Buffer pinned_;
};

}  // namespace

std::unique_ptr<CostTimer> open_cost_timer(int device) {
  select_device(device, WaitPolicy::Spin);
  return std::make_unique<CudaCostTimer>();
}

}  // namespace jx
