// The time and memory that a trace's analysis takes, and the size of its recording. Needs no GPU.

#include <benchmark/benchmark.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/os/temp_folder.hpp"
#include "base/random.hpp"
#include "commands/trace/recording_file.hpp"
#include "commands/trace/trace_outcome.hpp"

namespace jx {
namespace {

/// Frames of `kernels` launches and a blocking copy, with a record for each call and each piece of
/// work. They are made a batch at a time, as the guest makes them.
void add_records(std::int64_t records, std::int64_t kernels, LiveRecording& recording) {
  constexpr std::uint32_t kNames = 40;
  recording.add(Tag::Setup, Text{to_json(TraceReport()).dump_line()});
  recording.add(Tag::Run, RecordedRun{});
  recording.add(Tag::Note, Note{NoteKind::Started});
  recording.add(Tag::Site, Site{true, "segment.py", 41, "main", "", "torch"});
  for (std::uint32_t i = 0; i < kNames; ++i)
    recording.add(Tag::Name, Text{"a_convolution_kernel_" + std::to_string(i)});
  Random random(1);
  std::uint64_t host_ns = 0;
  std::uint64_t gpu_ns = 0;
  std::vector<Call> calls;
  std::vector<Work> work;
  for (std::uint32_t id = 0; id < records / 2; ++id) {
    const bool copies = id % (kernels + 1) == kernels;
    work.push_back({copies ? WorkKind::Copy : WorkKind::Kernel, id, 0, 1 + id % kNames,
                    std::max(gpu_ns, host_ns), 100000 + random.next() % 2000, 1U << 21U,
                    MemoryKind::Device, MemoryKind::Pageable});
    gpu_ns = work.back().end_ns();
    calls.push_back({copies ? CallKind::Copy : CallKind::Launch, copies ? 1U : 0U, 1, kLegacyStream,
                     0, 0, 1, work.back().name, id, 0, host_ns,
                     (copies ? gpu_ns - host_ns : 0) + 4000 + random.next() % 2000});
    host_ns = calls.back().end_ns() + 1000;
    if (calls.size() < Batch::kMostRows && id + 1 < records / 2) continue;
    recording.add(Tag::Works, batch_of(std::exchange(work, {})));
    recording.add(Tag::Calls, batch_of(std::exchange(calls, {})));
  }
  recording.add(Tag::Note, Note{NoteKind::Ended});
  recording.add(Tag::RunEnd, RecordedRun{});
}

void analyse(benchmark::State& state) {
  const TempFolder folder;
  const std::string path = folder.path() + "/a.jxr";
  while (state.KeepRunning()) {
    LiveRecording recording(path);
    add_records(state.range(0), state.range(1), recording);
    const bool is_saved = !recording.finish();
    const TraceReport report = report_on_trace(recording.reader);
    const auto frames = static_cast<std::uint64_t>(state.range(0) / 2 / (state.range(1) + 1));
    if (!is_saved || report.results.at(0).calls + 1 != frames)
      state.SkipWithError("a wrong result");
  }
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MB_so_far"] = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
  struct stat file {};
  ::stat(path.c_str(), &file);
  state.counters["bytes_a_call"] =
      2.0 * static_cast<double>(file.st_size) / static_cast<double>(state.range(0));
}

// A process's peak only rises, so run one kind of frame at a time, with a filter.
BENCHMARK(analyse)
    ->ArgNames({"records", "kernels_a_frame"})
    ->ArgsProduct({{4000000, 40000000}, {100, 1}})
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace jx

BENCHMARK_MAIN();
