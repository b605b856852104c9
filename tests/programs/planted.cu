// Small programs with one cause planted in each: planted NAME [control]. The control is the same
// program without the cause. A test finds a line by the name in its comment.

#include <cuda_runtime.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "programs/kernels.cuh"

namespace {

constexpr std::size_t kMask = 2U << 20U;
constexpr int kFrames = 30;

bool planted = true;
char* on_gpu = nullptr;
char* pinned = nullptr;

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

void repeat(int times, const std::function<void()>& frame) {
  for (int i = 0; i < times; ++i) frame();
}

void on_two_threads(const std::function<void()>& first, const std::function<void()>& second) {
  std::thread other(second);
  first();
  other.join();
}

void healthy() {
  cudaStream_t stream = new_stream();
  repeat(kFrames, [&] {
    network<<<1, kThreads, 0, stream>>>(3000);
    cudaMemcpyAsync(pinned, on_gpu, kMask, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);  // healthy
  });
}

/// A long kernel on another stream runs beside the copy, and is not what it waits for.
void wait_billed() {
  cudaStream_t unrelated = new_stream();
  bystander<<<1, kThreads, 0, unrelated>>>(400000);
  repeat(kFrames, [&] {
    network<<<1, kThreads>>>(5000);
    if (!planted) cudaStreamSynchronize(nullptr);
    cudaMemcpy(pinned, on_gpu, kMask, cudaMemcpyDeviceToHost);  // wait-billed-to-copy
  });
  cudaStreamSynchronize(unrelated);
}

void pageable_copy() {
  constexpr std::size_t kBytes = 17000000;
  std::vector<char> pageable(kBytes);
  char* target = planted ? pageable.data() : pinned;
  repeat(kFrames, [&] {
    network<<<1, kThreads>>>(100);
    cudaMemcpyAsync(target, on_gpu, kBytes, cudaMemcpyDeviceToHost, nullptr);  // pageable-copy
    cudaStreamSynchronize(nullptr);
  });
}

void small_copies() {
  repeat(15, [&] {
    network<<<1, kThreads>>>(100);
    for (int i = 0; i < (planted ? 100 : 1); ++i) {
      cudaMemcpy(pinned, on_gpu, planted ? 4 : 400, cudaMemcpyDeviceToHost);  // many-small-copies
    }
  });
}

void allocation() {
  cudaStream_t other = new_stream();
  void* scratch = nullptr;
  if (!planted) cudaMalloc(&scratch, kMask);
  repeat(kFrames, [&] {
    bystander<<<1, kThreads, 0, other>>>(4000);
    if (planted) cudaMalloc(&scratch, kMask);
    if (planted) cudaFree(scratch);  // allocation-in-loop
    cudaStreamSynchronize(other);
  });
}

void device_sync() {
  on_two_threads(
      [] {
        cudaStream_t stream = new_stream();
        repeat(kFrames, [&] {
          network<<<1, kThreads, 0, stream>>>(200);
          if (planted) cudaDeviceSynchronize();  // device-wide-sync
          cudaStreamSynchronize(stream);
          ::usleep(planted ? 1000 : 5000);
        });
      },
      [] {
        cudaStream_t stream = new_stream();
        repeat(kFrames, [&] {
          bystander<<<1, kThreads, 0, stream>>>(6000);
          cudaStreamSynchronize(stream);
        });
      });
}

void spin_wait() {
  cudaEvent_t done = nullptr;
  cudaEventCreateWithFlags(&done, planted ? cudaEventDefault : cudaEventBlockingSync);
  repeat(kFrames, [&] {
    network<<<1, kThreads>>>(10000);
    cudaEventRecord(done, nullptr);
    cudaEventSynchronize(done);  // spin-wait
  });
}

void warm_up() {
  repeat(planted ? 4 : kFrames, [] {
    network<<<1, kThreads>>>(1000);
    cudaDeviceSynchronize();
  });
}

/// The control waits as long for a camera.
void cpu_bound() {
  repeat(kFrames, [] {
    network<<<1, kThreads>>>(300);
    cudaMemcpy(pinned, on_gpu, kMask, cudaMemcpyDeviceToHost);  // cpu-bound
    const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(8);
    if (!planted) std::this_thread::sleep_until(until);
    while (std::chrono::steady_clock::now() < until) continue;  // computes
  });
}

void launch_bound() {
  cudaStream_t stream = new_stream();
  const auto enqueue = [&] { repeat(100, [&] { network<<<1, kThreads, 0, stream>>>(0); }); };
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  if (!planted) {
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    enqueue();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&replay, graph, nullptr, nullptr, 0);
  }
  repeat(15, [&] {
    if (planted) enqueue();
    if (!planted) cudaGraphLaunch(replay, stream);
    cudaStreamSynchronize(stream);
  });
}

/// The control keeps the GPU just as busy, with kernels that leave room.
void saturated() {
  const auto loop = [] {
    cudaStream_t stream = new_stream();
    repeat(kFrames, [&] {
      network<<<planted ? blocks_to_fill_gpu(4) : 1, kThreads, 0, stream>>>(planted ? 500 : 2000);
      cudaStreamSynchronize(stream);
    });
  };
  on_two_threads(loop, loop);
}

/// A data-centre GPU keeps its clock through a pause, so the kernel slows down by itself.
void after_idle() {
  for (const bool pauses : {false, true}) {
    repeat(pauses ? kFrames : 150, [&] {
      if (pauses) ::usleep(15000);
      network<<<1, kThreads>>>(planted && pauses ? 2500 : 1000);
      cudaDeviceSynchronize();
    });
  }
}

void late_error() {
  warm_up();
  cudaStream_t stream = new_stream();
  std::thread([] {
    scribbler<<<1, kThreads, 0, new_stream()>>>(planted ? nullptr : on_gpu);
  }).join();
  ::usleep(50000);
  network<<<1, kThreads, 0, stream>>>(10);
  cudaStreamSynchronize(stream);  // late-error
  cudaDeviceSynchronize();
}

/// Each line waits 2 ms for its own reason.
void every_kind() {
  cudaStream_t producer = new_stream();
  cudaStream_t consumer = new_stream();
  cudaEvent_t ready = nullptr;
  cudaEventCreate(&ready);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<char>();
  cudaArray_t array = nullptr;
  cudaMallocArray(&array, &format, 512, 512);
  std::vector<char> pageable(kMask);
  repeat(15, [&] {
    network<<<1, kThreads, 0, producer>>>(2000);
    cudaEventRecord(ready, producer);
    cudaStreamWaitEvent(consumer, ready, 0);
    cudaStreamSynchronize(consumer);  // through-event
    network<<<1, kThreads, 0, producer>>>(2000);
    while (cudaStreamQuery(producer) == cudaErrorNotReady) {  // polled
    }
    network<<<1, kThreads, 0, producer>>>(2000);
    while (cudaStreamQuery(consumer) + cudaStreamQuery(producer) != 0) {  // polled-both
    }
    network<<<1, kThreads, 0, cudaStreamPerThread>>>(2000);
    cudaStreamSynchronize(cudaStreamPerThread);  // per-thread
    network<<<1, kThreads>>>(2000);
    cudaMemcpy(on_gpu, pageable.data(), kMask, cudaMemcpyHostToDevice);  // upload
    network<<<1, kThreads>>>(2000);
    cudaMemcpy2D(pinned, 416, on_gpu, 512, 416, 100, cudaMemcpyDeviceToHost);  // two-d
    network<<<1, kThreads>>>(2000);
    cudaMemcpy2DFromArray(pinned, 512, array, 0, 0, 512, 512, cudaMemcpyDeviceToHost);  // array
    cudaLaunchHostFunc(
        producer, [](void* /*data*/) { ::usleep(2000); }, nullptr);
    cudaStreamSynchronize(producer);  // host-function
  });
}

void full_queue() {
  network<<<1, kThreads>>>(30000);
  repeat(1600, [] { network<<<1, kThreads>>>(100); });
  cudaDeviceSynchronize();
}

/// Until it is stopped, or for the control until it has done a second's work and kills itself.
void endless() {
  for (int frame = 0; planted || frame < 500; ++frame) {
    network<<<1, kThreads>>>(3000);
    cudaMemcpy(pinned, on_gpu, kMask, cudaMemcpyDeviceToHost);  // endless
  }
  ::syscall(SYS_exit_group, 0);  // Unlike _exit, this goes past us.
}

/// Always has the next frame in flight, and leaves through exit() from its signal handler.
void pipelined() {
  std::signal(SIGINT, [](int /*signal*/) { std::exit(0); });  // NOLINT(bugprone-signal-handler)
  const std::vector<cudaStream_t> streams = {new_stream(), new_stream()};
  network<<<1, kThreads, 0, streams[0]>>>(3000);
  for (std::size_t frame = 0;; ++frame) {
    network<<<1, kThreads, 0, streams[(frame + 1) % 2]>>>(6000);
    cudaStreamSynchronize(streams[frame % 2]);  // pipelined
  }
}

/// Prints its resident memory in KiB, early on and after ten times as many launches.
void memory() {
  for (const int frames : {2000, 18000}) {
    repeat(frames, [] {
      repeat(50, [] { network<<<1, kThreads>>>(0); });
      cudaMemcpy(pinned, on_gpu, 4, cudaMemcpyDeviceToHost);
    });
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    std::printf("%ld\n", pages * (::sysconf(_SC_PAGESIZE) / 1024));
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> programs = {{"healthy", healthy},
                                                      {"wait-billed-to-copy", wait_billed},
                                                      {"pageable-copy", pageable_copy},
                                                      {"many-small-copies", small_copies},
                                                      {"allocation-in-loop", allocation},
                                                      {"device-wide-sync", device_sync},
                                                      {"spin-wait", spin_wait},
                                                      {"warm-up", warm_up},
                                                      {"cpu-bound", cpu_bound},
                                                      {"launch-bound", launch_bound},
                                                      {"gpu-saturated", saturated},
                                                      {"slower-after-idle", after_idle},
                                                      {"late-error", late_error},
                                                      {"every-kind", every_kind},
                                                      {"full-queue", full_queue},
                                                      {"endless", endless},
                                                      {"pipelined", pipelined},
                                                      {"memory", memory}};
  if (argc < 2 || programs.count(argv[1]) == 0) return 2;
  planted = argc == 2;
  cudaSetDeviceFlags(cudaDeviceScheduleSpin);
  cudaMalloc(&on_gpu, 10 * kMask);
  cudaMallocHost(&pinned, 10 * kMask);
  load_kernels(on_gpu);
  programs.at(argv[1])();
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
