// Races between streams, each with its fix, and correct programs that come close to one:
// streams [fixed] NAME.... A race runs once, on two lines that are marked with its name.

#include <cstring>
#include <thread>
#include <vector>

#include "programs/streams/stream_kernels.cuh"

namespace {

constexpr int kHalf = kInts / 2;
constexpr int* kNoInput = nullptr;

Outcome outcome;
bool fixed = false;

void order(cudaStream_t earlier, cudaStream_t later) {
  cudaEvent_t event = new_event();
  cudaEventRecord(event, earlier);
  cudaStreamWaitEvent(later, event, 0);
}

void order_if_fixed(cudaStream_t earlier, cudaStream_t later) {
  if (fixed) order(earlier, later);
}

/// Waits for the device first.
void expect_at(const int* data, int right) {
  int found = 0;
  cudaDeviceSynchronize();
  cudaMemcpy(&found, data, sizeof found, cudaMemcpyDefault);
  outcome.expect(found, right);
}

struct Two {
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  int* input = on_gpu();
  int* output = on_gpu();
};

void kernels() {
  const Two s;
  convert<<<1, kThreads, 0, s.first>>>(s.input, kNoInput, kInts, 3);  // kernels by
  order_if_fixed(s.first, s.second);
  convert<<<1, kThreads, 0, s.second>>>(s.output, s.input, kInts, 1);  // kernels
  expect_at(s.output, 4);
}

void zero_copy() {
  const Two s;
  int* frame = mapped();
  convert<<<1, kThreads, 0, s.first>>>(frame, kNoInput, kInts, 3);  // zero-copy by
  order_if_fixed(s.first, s.second);
  convert<<<1, kThreads, 0, s.second>>>(s.output, frame, kInts, 1);  // zero-copy
  expect_at(s.output, 4);
}

void unified() {
  const Two s;
  int* frame = managed();
  convert<<<1, kThreads, 0, s.first>>>(frame, kNoInput, kInts, 3);  // unified by
  order_if_fixed(s.first, s.second);
  convert<<<1, kThreads, 0, s.second>>>(s.output, frame, kInts, 1);  // unified
  expect_at(s.output, 4);
  outcome.expect(frame[kInts - 1], 3);
}

/// Long after check has stopped looking at the kernel's launches.
void late() {
  const Two s;
  int* other = on_gpu();
  for (int frame = 0; frame < 80; ++frame)
    convert<<<1, kThreads, 0, s.first>>>(other, other, 64, 1);
  convert<<<1, kThreads, 0, s.first>>>(s.input, s.input, 64, 1);  // late by
  order_if_fixed(s.first, s.second);
  cudaMemcpyAsync(s.output, s.input, 256, cudaMemcpyDefault, s.second);  // late
  expect_at(s.output, 1);
}

void two_writers() {
  const Two s;
  convert<<<1, kThreads, 0, s.first>>>(s.output, s.output, kInts, 1);  // two-writers by
  order_if_fixed(s.first, s.second);
  convert<<<1, kThreads, 0, s.second>>>(s.output + kHalf, kNoInput, kHalf, 5);  // two-writers
  expect_at(s.output + kHalf, 5);
}

void early_kernel() {
  const Two s;
  int* frame = pinned();
  std::fill_n(frame, kInts, 7);
  cudaMemcpyAsync(s.input, frame, kBytes, cudaMemcpyHostToDevice, s.first);  // early-kernel by
  order_if_fixed(s.first, s.second);
  convert<<<1, kThreads, 0, s.second>>>(s.output, s.input, kInts, 1);  // early-kernel
  expect_at(s.output, 8);
}

void next_upload() {
  const Two s;
  int* frame = pinned();
  std::fill_n(frame, kInts, 7);
  convert<<<1, kThreads, 0, s.first>>>(s.output, s.input, kInts, 1);  // next-upload by
  order_if_fixed(s.first, s.second);
  cudaMemcpyAsync(s.input, frame, kBytes, cudaMemcpyHostToDevice, s.second);  // next-upload
  expect_at(s.output, 1);
}

void blocking_download() {
  const Two s;
  std::vector<int> mask(kInts);
  convert<<<1, kThreads, 0, s.first>>>(s.output, kNoInput, kInts, 2);  // blocking-download by
  if (fixed) cudaStreamSynchronize(s.first);
  cudaMemcpy(mask.data(), s.output, kBytes, cudaMemcpyDeviceToHost);  // blocking-download
  outcome.expect(mask.back(), 2);
}

void legacy_memset() {
  const Two s;
  cudaStream_t stream = fixed ? new_stream(cudaStreamDefault) : s.first;
  cudaMemset(s.output, 0, kBytes);                                    // legacy-memset by
  convert<<<1, kThreads, 0, stream>>>(s.output, s.output, kInts, 2);  // legacy-memset
  expect_at(s.output, 2);
}

void one_number() {
  const Two s;
  int* total = on_gpu(sizeof(int));
  convert<<<1, kThreads, 0, s.first>>>(total, kNoInput, 1, 3);  // one-number by
  order_if_fixed(s.first, s.second);
  convert<<<1, kThreads, 0, s.second>>>(s.output, total, 1, 1);  // one-number
  expect_at(s.output, 4);
}

void stale_event() {
  const Two s;
  cudaEvent_t done = new_event();
  if (!fixed) cudaStreamWaitEvent(s.second, done, 0);
  convert<<<1, kThreads, 0, s.first>>>(s.input, kNoInput, kInts, 3);  // stale-event by
  cudaEventRecord(done, s.first);
  if (fixed) cudaStreamWaitEvent(s.second, done, 0);
  cudaMemcpyAsync(s.output, s.input + kHalf, 4096, cudaMemcpyDefault, s.second);  // stale-event
  expect_at(s.output, 3);
}

void structure() {
  const Two s;
  const Job job{kInts, s.input, on_gpu(), s.output};
  convert<<<1, kThreads, 0, s.first>>>(s.input, kNoInput, kInts, 3);  // structure by
  order_if_fixed(s.first, s.second);
  convert_job<<<1, kThreads, 0, s.second>>>(job);  // structure
  expect_at(s.output, 4);
}

void replay() {
  const Two s;
  cudaGraph_t graph = nullptr;
  int* between = on_gpu();
  begin_capture(s.first);
  convert<<<1, kThreads, 0, s.first>>>(between, kNoInput, kInts, 1);
  convert<<<1, kThreads, 0, s.first>>>(s.input, between, kInts, 2);
  cudaGraphLaunch(end_capture(s.first, graph), s.first);  // replay by
  order_if_fixed(s.first, s.second);
  convert<<<1, kThreads, 0, s.second>>>(s.output, s.input, kInts, 1);  // replay
  expect_at(s.output, 4);
}

void thread_streams() {
  int* frame = on_gpu();
  int* output = on_gpu();
  cudaStream_t own = cudaStreamPerThread;
  std::thread([=] {
    convert<<<1, kThreads, 0, own>>>(frame, kNoInput, kInts, 3);  // thread-streams by
    if (fixed) cudaStreamSynchronize(own);
  }).join();
  convert<<<1, kThreads, 0, own>>>(output, frame, kInts, 1);  // thread-streams
  expect_at(output, 4);
}

void overlap() {
  const Two s;
  constexpr int kStart = kHalf / 2;
  convert_chunk<<<1, kThreads, 0, s.first>>>(s.output, s.input, 0, kHalf);  // overlap by
  order_if_fixed(s.first, s.second);
  convert_chunk<<<1, kThreads, 0, s.second>>>(s.output, s.output, kStart, kHalf);  // overlap
  expect_at(s.output + kStart, 2);
}

void pool_free() {
#if CUDART_VERSION >= 11020
  const Two s;
  void* block = nullptr;
  cudaMallocAsync(&block, kBytes, s.first);
  int* frame = static_cast<int*>(block);
  cudaMemsetAsync(frame, 0, kBytes, s.first);
  order(s.first, s.second);
  convert<<<1, kThreads, 0, s.second>>>(s.output, frame, kInts, 1);  // pool-free by
  order_if_fixed(s.second, s.first);
  cudaFreeAsync(frame, s.first);  // pool-free
  expect_at(s.output, 1);
#endif
}

void two_readers() {
  const Two s;
  convert<<<1, kThreads, 0, s.first>>>(s.output, s.input, kHalf, 1);
  convert<<<1, kThreads, 0, s.second>>>(s.output + kHalf, s.input, kHalf, 2);
  expect_at(s.output + kHalf, 2);
}

void chunks() {
  const Two s;
  int* frame = pinned();
  for (int pass = 0; pass < kFrames; ++pass) {
    for (const int offset : {kHalf, 0}) {
      cudaStream_t stream = offset == 0 ? s.first : s.second;
      cudaMemcpyAsync(s.input + offset, frame + offset, kBytes / 2, cudaMemcpyDefault, stream);
      convert_chunk<<<1, kThreads, 0, stream>>>(s.output, s.input, offset, kHalf);
      cudaMemcpyAsync(frame + offset, s.output + offset, kBytes / 2, cudaMemcpyDefault, stream);
    }
  }
  expect_at(s.output, kFrames);
}

void slots() {
  const Two s;
  cudaMemsetAsync(s.input, 0, kBytes / 2, s.first);
  convert_slot<<<1, kThreads, 0, s.second>>>(s.output, s.input, 1, kHalf);
  expect_at(s.output, 1);
}

void ranges() {
  const Two s;
  convert_range<<<1, kThreads, 0, s.first>>>(s.output + kHalf, s.output + kInts);
  convert_range<<<1, kThreads, 0, s.second>>>(s.output, s.output + kHalf);
  expect_at(s.output + kHalf, 1);
}

void channels() {
  const Two s;
  convert_channel<<<1, kThreads, 0, s.first>>>(s.output, 0, 4096);
  convert_channel<<<1, kThreads, 0, s.second>>>(s.output, 1, 4096);
  expect_at(s.output + 1, 1);
}

void unused_slot() {
  const Two s;
  int* other = on_gpu();
  convert<<<1, kThreads, 0, s.first>>>(other, kNoInput, kInts, 3);
  convert_job<<<1, kThreads, 0, s.second>>>({kInts, s.input, other, s.output});
  expect_at(s.output, 1);
}

/// The same launch writes first one half and then the other, beside a copy of the first.
void index_in_memory() {
  const Two s;
  int* offset = on_gpu(sizeof(int));
  for (int pass = 0; pass < kFrames; ++pass) {
    const int next = pass % 2 * kHalf;
    cudaMemcpy(offset, &next, sizeof next, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
    convert_at<<<1, kThreads, 0, s.first>>>(s.output, offset, kHalf);
    cudaMemcpyAsync(s.input, s.output + kHalf - next, kBytes / 2, cudaMemcpyDefault, s.second);
    cudaDeviceSynchronize();
  }
  expect_at(s.output, kFrames / 2);
}

void atomics() {
  const Two s;
  count_atomically<<<1, kThreads, 0, s.first>>>(s.output, 4096);
  count_atomically<<<1, kThreads, 0, s.second>>>(s.output, 4096);
  expect_at(s.output, 2);
}

/// As NVIDIA's samples do. Only the upload's last bytes can be late.
void pageable_upload() {
  const Two s;
  const std::vector<int> weights(kInts, 5);
  cudaMemcpy(s.input, weights.data(), kBytes, cudaMemcpyHostToDevice);
  convert<<<1, kThreads, 0, s.first>>>(s.output, s.input, kInts, 1);
  expect_at(s.output, 6);
}

/// A kernel that is loaded for the first time waits for the others, so each has run before.
void flags() {
  const Two s;
  convert<<<1, kThreads>>>(s.output, kNoInput, kInts, 0);
  raise_flag<<<1, 1>>>(0);
  await_flag<<<1, 1>>>(0);
  cudaDeviceSynchronize();
  convert<<<1, kThreads, 0, s.first>>>(s.input, kNoInput, kInts, 3);
  raise_flag<<<1, 1, 0, s.first>>>(1);
  await_flag<<<1, 1, 0, s.second>>>(1);
  convert<<<1, kThreads, 0, s.second>>>(s.output, s.input, kInts, 1);
  expect_at(s.output, 4);
  // Now the kernel that waits comes first.
  await_flag<<<1, 1, 0, s.second>>>(2);
  convert<<<1, kThreads, 0, s.second>>>(s.output, s.input, kInts, 2);
  convert<<<1, kThreads, 0, s.first>>>(s.input, kNoInput, kInts, 5);
  raise_flag<<<1, 1, 0, s.first>>>(2);
  expect_at(s.output, 7);
}

}  // namespace

int main(int argc, char** argv) {
  const Programs racy = {{"kernels", kernels},
                         {"zero-copy", zero_copy},
                         {"unified", unified},
                         {"late", late},
                         {"two-writers", two_writers},
                         {"early-kernel", early_kernel},
                         {"next-upload", next_upload},
                         {"blocking-download", blocking_download},
                         {"legacy-memset", legacy_memset},
                         {"one-number", one_number},
                         {"stale-event", stale_event},
                         {"structure", structure},
                         {"replay", replay},
                         {"thread-streams", thread_streams},
                         {"overlap", overlap},
                         {"pool-free", pool_free}};
  Programs all = {{"two-readers", two_readers},
                  {"chunks", chunks},
                  {"slots", slots},
                  {"ranges", ranges},
                  {"channels", channels},
                  {"unused-slot", unused_slot},
                  {"index-in-memory", index_in_memory},
                  {"atomics", atomics},
                  {"flags", flags},
                  {"pageable-upload", pageable_upload}};
  if (argc < 2) return 2;
  fixed = std::strcmp(argv[1], "fixed") == 0;
  outcome.correct = fixed || racy.count(argv[1]) == 0;
  all.insert(racy.begin(), racy.end());
  return run_programs(all, argv + (fixed ? 2 : 1), outcome);
}
