// The time and memory that `report` takes to decode and analyse a recording. Needs no GPU.

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include "commands/trace/trace_outcome.hpp"
#include "core/model/record_encoding.hpp"

namespace jx {
namespace {

/// Frames of `kernels` launches and a blocking copy, with a record for each call and each piece of
/// work. It is written straight to bytes, so that only the reader's memory is measured.
std::string recording_of(std::int64_t records, std::int64_t kernels) {
  constexpr std::uint32_t kNames = 40;
  Recording start{{}, {RunRecording{}}, false};
  start.runs[0].processes.emplace_back();
  start.runs[0].processes[0].sites.push_back({true, "segment.py", 41, "main", "", "torch", "", {}});
  for (std::uint32_t i = 0; i < kNames; ++i) {
    start.runs[0].processes[0].names.push_back("a_convolution_kernel_" + std::to_string(i));
  }
  std::string file = encode_recording(start);
  std::uint64_t host_ns = 0;
  std::uint64_t gpu_ns = 0;
  for (std::uint32_t id = 0; id < records / 2; ++id) {
    const bool copies = id % (kernels + 1) == kernels;
    gpu_ns = std::max(gpu_ns, host_ns);
    const Work work{copies ? WorkKind::Copy : WorkKind::Kernel,
                    id,
                    0,
                    1 + id % kNames,
                    gpu_ns,
                    100000,
                    1U << 21U,
                    MemoryKind::Device,
                    MemoryKind::Pageable};
    gpu_ns = work.end_ns();
    ApiCall call{copies ? ApiKind::Copy : ApiKind::Launch,
                 0,
                 1,
                 id,
                 1,
                 work.name,
                 host_ns,
                 copies ? gpu_ns - host_ns + 5000 : 4000,
                 kLegacyStream};
    call.site = copies ? 1 : 0;
    host_ns = call.end_ns() + 1000;
    append_record(file, Tag::Work, work);
    append_record(file, Tag::Call, call);
  }
  append_record(file, Tag::Note, Note{NoteKind::Ended, 0, ""});
  append_record(file, Tag::Finish, Name{});
  return file;
}

double user_seconds() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec) / 1e6;
}

void analyse(benchmark::State& state) {
  const std::string file = recording_of(state.range(0), state.range(1));
  const double user_before_s = user_seconds();
  while (state.KeepRunning()) {
    if (report_on(decode_recording(file)).results.size() != 1)
      state.SkipWithError("a wrong result");
  }
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MB_so_far"] = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
  // The rest is the system handing out fresh pages, which a virtual machine does slowly.
  state.counters["user_s"] = user_seconds() - user_before_s;
}

// Smallest first, since a process's peak only rises.
BENCHMARK(analyse)
    ->ArgNames({"records", "kernels_a_frame"})
    ->Args({1000000, 100})
    ->Args({1000000, 0})
    ->Args({10000000, 100})
    ->Args({10000000, 0})
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace jx

BENCHMARK_MAIN();
