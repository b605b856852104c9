// Small programs that come close to a race and have none: correct NAME... Each checks what it
// reads.

#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <numeric>
#include <thread>
#include <vector>

#include "gpu/cuda/compat.hpp"
#include "programs/corpus.cuh"

namespace {

Outcome result;

long long sum_of(const int* values, int count = kInts) {
  return std::accumulate(values, values + count, 0LL);
}

/// Frame i is enqueued before frame i - 1 is read.
template <class Enqueue>
void pipeline(int* const (&slots)[2], Enqueue enqueue) {
  cudaEvent_t done[2] = {new_event(), new_event()};
  for (int i = 0; i <= kFrames; ++i) {
    enqueue(slots[i % 2], i);
    cudaEventRecord(done[i % 2], nullptr);
    if (i == 0) continue;
    cudaEventSynchronize(done[(i - 1) % 2]);
    result.expect(sum_of(slots[(i - 1) % 2]), 1LL * kInts * (i - 1));
  }
  cudaDeviceSynchronize();
}

void write_in_place(int* slot, int i) {  // NOLINT(readability-non-const-parameter)
  convert<int><<<1, kThreads>>>(slot, nullptr, kInts, i);
}

void double_buffering() {
  pipeline({mapped(), mapped()}, write_in_place);
}

void two_slots_of_a_kernel() {
  int* both = mapped(2 * kBytes);
  pipeline({both, both + kInts}, write_in_place);
}

/// The slots share a page.
void two_slots_of_a_copy() {
  int* both = pinned(2 * kBytes + 64) + 16;
  int* image = on_gpu();
  pipeline({both, both + kInts}, [&](int* slot, int i) {
    write_in_place(image, i);
    cudaMemcpyAsync(slot, image, kBytes, cudaMemcpyDeviceToHost, nullptr);
  });
}

void read_input() {
  int* input = mapped();
  int* output = on_gpu();
  for (int i = 1; i <= kFrames; ++i) {
    std::fill_n(input, kInts, i);
    convert<<<1, kThreads>>>(output, input, kInts, 0);
    result.expect(sum_of(input), 1LL * kInts * i);
    cudaStreamSynchronize(nullptr);
  }
}

void read_upload() {
  int* staging = pinned();
  int* image = on_gpu();
  std::fill_n(staging, kInts, 3);
  cudaMemcpyAsync(image, staging, kBytes, cudaMemcpyHostToDevice, nullptr);
  result.expect(sum_of(staging), 3LL * kInts);
  cudaDeviceSynchronize();
}

/// Through a chain of two streams, and then by each way to ask.
void polled() {
  int* mask = pinned();
  int* image = on_gpu();
  cudaStream_t second = new_stream();
  cudaEvent_t copied = new_event();
  cudaEvent_t done = new_event();
  for (int i = 1; i <= kFrames; ++i) {
    write_in_place(image, i);
    cudaMemcpyAsync(mask, image, kBytes, cudaMemcpyDeviceToHost, nullptr);
    cudaEventRecord(copied, nullptr);
    cudaStreamWaitEvent(second, copied, 0);
    cudaEventRecord(done, second);
    float ms = 0;
    while ((i % 3 == 0   ? cudaEventQuery(done)
            : i % 3 == 1 ? cudaStreamQuery(second)
                         : cudaEventElapsedTime(&ms, copied, done)) == cudaErrorNotReady) {
    }
    result.expect(sum_of(mask), 1LL * kInts * i);
  }
  cudaGetLastError();
}

/// The consumer blocks every signal, as a pool's threads often do.
void threads() {
  int* slots[2] = {mapped(), mapped()};
  cudaEvent_t done[2] = {new_event(), new_event()};
  std::atomic<int> produced{0};
  std::atomic<int> consumed{0};
  std::thread consumer([&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    for (int i = 0; i < kFrames; ++i, ++consumed) {
      while (produced <= i) ::usleep(100);
      cudaEventSynchronize(done[i % 2]);
      result.expect(sum_of(slots[i % 2]), 1LL * kInts * i);
    }
  });
  for (int i = 0; i < kFrames; ++i, ++produced) {
    while (consumed < i - 1) ::usleep(100);
    write_in_place(slots[i % 2], i);
    cudaEventRecord(done[i % 2], nullptr);
  }
  consumer.join();
}

/// Each callback reads a buffer that the next copy already holds, and writes that copy's input.
void callbacks() {
  static int* value = pinned();
  static std::atomic<int> calls{0};
  const cudaHostFn_t step = [](void* /*nothing*/) {
    result.expect(value[0], 11LL * calls + 10);
    ++value[0];
    ++calls;
  };
  int* image = on_gpu();
  value[0] = 0;
  const auto enqueue_frame = [&] {
    cudaMemcpyAsync(image, value, kBytes, cudaMemcpyHostToDevice, nullptr);
    convert<<<1, kThreads>>>(image, image, kInts, 10);
    cudaMemcpyAsync(value, image, kBytes, cudaMemcpyDeviceToHost, nullptr);
    cudaLaunchHostFunc(nullptr, step, nullptr);
  };
  for (int i = 0; i < kFrames; ++i) enqueue_frame();
  while (calls < kFrames) ::usleep(100);
  result.expect(value[0], 11LL * kFrames);

  cudaGraph_t captured = nullptr;
  begin_capture(nullptr);
  enqueue_frame();
  cudaGraphLaunch(end_capture(nullptr, captured), nullptr);
  while (calls == kFrames) ::usleep(100);
  result.expect(value[0], 11LL * (kFrames + 1));
  cudaDeviceSynchronize();
}

/// The left and right halves of one picture, in two streams.
void tiles() {
  constexpr int kSide = 512;
  constexpr std::size_t kPitch = kSide * sizeof(int);
  int* mask = pinned();
  int* image = on_gpu();
  write_in_place(image, 5);
  cudaDeviceSynchronize();
  cudaStream_t streams[2] = {new_stream(), new_stream()};
  for (int half = 0; half < 2; ++half) {
    const int x = half * kSide / 2;
    cudaMemcpy2DAsync(mask + x, kPitch, image + x, kPitch, kPitch / 2, kSide, cudaMemcpyDefault,
                      streams[half]);
  }
  cudaStreamSynchronize(streams[0]);
  for (int y = 0; y < kSide; ++y)
    result.expect(sum_of(&mask[1LL * y * kSide], kSide / 2), 5 * kSide / 2);
  cudaStreamSynchronize(streams[1]);
}

/// Scalars on one page, and the driver's own copies among them.
void neighbours() {
  int* held = mapped(sizeof(int));
  int* mine = mapped(sizeof(int));
  int* other = mapped(sizeof(int));
  int* on_device = on_gpu();
  cudaStream_t second = new_stream();
  for (int i = 1; i <= kFrames; ++i) {
    *mine = i;
    convert<int><<<1, kThreads, 0, second>>>(held, nullptr, 1, i);
    int copied = 0;
    cudaMemcpy(other, mine, sizeof(int), cudaMemcpyHostToHost);
    cudaMemcpy(on_device, other, sizeof(int), cudaMemcpyDefault);
    cudaMemcpy(&copied, on_device, sizeof(int), cudaMemcpyDefault);
    result.expect(copied + *mine, 2LL * i);
    cudaStreamSynchronize(second);
    result.expect(*held, i);
  }
}

/// The CPU reads the rows that a 3D copy leaves out.
void volume_gaps() {
  int* voxels = pinned();
  const cudaMemcpy3DParms copy = volume_download(voxels, on_gpu(), 128);
  cudaMemcpy3DAsync(&copy, nullptr);
  for (int slice = 0; slice < 4; ++slice)
    result.expect(sum_of(&voxels[(256LL * slice + 128) * 256], 128 * 256), 0);
  cudaDeviceSynchronize();
}

/// The string ends a page, so strlen starts among the held counts that come before it.
void label() {
  constexpr int kCounts = 13;
  static int* counts = pinned() + kInts - 16;
  const char* text = static_cast<char*>(std::memcpy(counts + kCounts, "camera", 7));
  cudaMemcpyAsync(counts, on_gpu(), kCounts * sizeof(int), cudaMemcpyDeviceToHost, nullptr);
  result.expect(static_cast<long long>(std::strlen(text)), 6);
  cudaDeviceSynchronize();
}

/// System calls are given a header that shares a page with the pixels.
void header() {
  struct Slot {
    struct stat status;
    timespec nap;
    int pixels[kInts];
  };
  auto* slot = static_cast<Slot*>(static_cast<void*>(mapped(sizeof(Slot))));
  cudaMemcpyAsync(slot->pixels, on_gpu(), kBytes, cudaMemcpyDeviceToHost, nullptr);
  result.expect(::stat("/", &slot->status), 0);
  convert<int><<<1, kThreads>>>(slot->pixels, nullptr, kInts, 1);
  result.expect(::nanosleep(&slot->nap, nullptr), 0);
  cudaDeviceSynchronize();
}

__global__ void increment(int* value) {
  if (threadIdx.x == 0) ++*value;
}

/// Quickly enough for the driver to see thrashing, and with a prefetch to the CPU behind a kernel.
void managed_turns() {
  int* value = managed();
  *value = 0;
  for (int i = 1; i <= 300; ++i) {
    increment<<<1, 1>>>(value);
    cudaStreamSynchronize(nullptr);
    result.expect((*value)++, 2LL * i - 1);
  }
  int can_prefetch = 0;
  cudaDeviceGetAttribute(&can_prefetch, cudaDevAttrConcurrentManagedAccess, 0);
  for (int i = 1; i <= kFrames && can_prefetch != 0; ++i) {
    write_in_place(value, i);
    jx::prefetch_async(value, kBytes, cudaCpuDeviceId, nullptr);
    cudaStreamSynchronize(nullptr);
    result.expect(sum_of(value), 1LL * kInts * i);
  }
}

/// Uses one managed buffer while a kernel uses another, but only on a device that allows it.
void portable() {
  int* const slots[2] = {managed(), managed()};
  int is_concurrent = 0;
  cudaDeviceGetAttribute(&is_concurrent, cudaDevAttrConcurrentManagedAccess, 0);
  std::printf("concurrent access: %d\n", is_concurrent);
  for (int i = 1; i <= kFrames; ++i) {
    write_in_place(slots[i % 2], i);
    if (is_concurrent == 0) cudaDeviceSynchronize();
    if (i > 1) result.expect(sum_of(slots[1 - i % 2]), 1LL * kInts * (i - 1));
    cudaDeviceSynchronize();
  }
}

/// The graph is pointed at the other slot before each replay.
void changed_graph() {
  int* const slots[2] = {mapped(), mapped()};
  cudaGraph_t captured = nullptr;
  begin_capture(nullptr);
  write_in_place(slots[0], 0);
  cudaGraphExec_t replay = end_capture(nullptr, captured);
  cudaGraphNode_t node = nullptr;
  std::size_t count = 1;
  cudaGraphGetNodes(captured, &node, &count);
  pipeline(slots, [&](auto* slot, int i) {
    const int* input = nullptr;
    int ints = kInts;
    void* arguments[] = {&slot, &input, &ints, &i};
    const cudaKernelNodeParams changed{
        reinterpret_cast<void*>(convert<int>), dim3(1), dim3(kThreads), 0, arguments, nullptr};
    cudaGraphExecKernelNodeSetParams(replay, node, &changed);
    cudaGraphLaunch(replay, nullptr);
  });
}

sigjmp_buf recovery;

/// It catches a fault of its own, and forks, while a buffer is held. Then it resets the device.
void own_handler() {
  int* image = mapped();
  write_in_place(image, 9);
  std::signal(SIGSEGV, [](int /*signal*/) { siglongjmp(recovery, 1); });
  void* closed = ::mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (sigsetjmp(recovery, 1) == 0) result.expect(*static_cast<volatile char*>(closed), 1);
  const pid_t child = ::fork();
  if (child == 0) ::_exit(42);
  int status = 0;
  ::waitpid(child, &status, 0);
  result.expect(WEXITSTATUS(status), 42);
  cudaDeviceReset();
  double_buffering();
}

}  // namespace

int main(int /*argc*/, char** argv) {
  return run_programs({{"double-buffering", double_buffering},
                       {"two-slots-kernel", two_slots_of_a_kernel},
                       {"two-slots-copy", two_slots_of_a_copy},
                       {"read-input", read_input},
                       {"read-upload", read_upload},
                       {"polled", polled},
                       {"threads", threads},
                       {"callbacks", callbacks},
                       {"tiles", tiles},
                       {"neighbours", neighbours},
                       {"volume-gaps", volume_gaps},
                       {"label", label},
                       {"header", header},
                       {"managed-turns", managed_turns},
                       {"portable", portable},
                       {"changed-graph", changed_graph},
                       {"own-handler", own_handler}},
                      argv + 1, result);
}
