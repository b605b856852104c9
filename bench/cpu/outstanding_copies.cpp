// How `check`'s time grows with the copies that are in flight at once. Needs no GPU.

#include <benchmark/benchmark.h>
#include <sys/mman.h>

#include <chrono>

#include "guest/watch/watcher.hpp"

namespace jx {
namespace {

struct NoPublisher : Publisher {
  void publish(const std::vector<HazardSighting>& /*sightings*/,
               const std::vector<Count>& /*counts*/) override {}
};

/// Downloads to every other page, with an event after each, and then waits for the events in turn.
/// The pages are one buffer, or a buffer each.
double seconds_for_each_of(std::size_t copies, bool is_one_buffer) {
  constexpr std::uint32_t kContext = 1;
  constexpr Id kStream = 0x2000;
  constexpr Id kFirstEvent = 0x100000;
  const std::size_t stride = 2 * page_bytes();
  void* pages =
      ::mmap(nullptr, copies * stride, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const auto slot = [&](std::size_t i) { return address_of(pages) + i * stride; };
  NoPublisher publisher;
  Watcher watcher(false, publisher);
  for (std::size_t i = 0; i < (is_one_buffer ? 1 : copies); ++i)
    watcher.allocate({{slot(i), slot(is_one_buffer ? copies : i + 1)}, MemoryKind::Pinned});

  const auto start = std::chrono::steady_clock::now();
  for (std::size_t i = 0; i < copies; ++i) {
    const Operations download = {{Operation::Kind::Copy, 0, {}, {}, {slot(i), page_bytes()}}};
    watcher.enqueue({CallKind::Copy, 1, kContext, kStream}, download, watcher.prepare(download));
    watcher.order({CallKind::RecordEvent, 2, kContext, kStream, kFirstEvent + i});
  }
  for (std::size_t i = 0; i < copies; ++i)
    watcher.order({CallKind::SyncEvent, 3, kContext, 0, kFirstEvent + i});
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  ::munmap(pages, copies * stride);
  return taken.count() / static_cast<double>(copies);
}

/// The two sizes take turns, so that their ratio does not depend on the machine's load.
void outstanding_copies(benchmark::State& state) {
  const bool is_one_buffer = state.range(0) != 0;
  double few_s = 0;
  double many_s = 0;
  while (state.KeepRunning()) {
    few_s += seconds_for_each_of(1600, is_one_buffer);
    many_s += seconds_for_each_of(16000, is_one_buffer);
  }
  state.counters["us_a_copy"] = 1e6 * many_s / static_cast<double>(state.iterations());
  state.counters["at_tenfold_over_few"] = many_s / few_s;
}

BENCHMARK(outstanding_copies)
    ->ArgName("one_buffer")
    ->DenseRange(0, 1)
    ->Iterations(5)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace jx
