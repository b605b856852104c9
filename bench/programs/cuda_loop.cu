// Loops in CUDA C++: cuda-loop launches|pinned|mapped|managed. They take turns as trace_overhead.py
// gives them.

#include <cuda_runtime.h>
#include <sched.h>

#include <chrono>
#include <cstdio>
#include <iostream>
#include <numeric>
#include <string>

#include "programs/kernels.cuh"

namespace {

constexpr unsigned kWords = 1U << 19U;
constexpr std::size_t kMaskBytes = kWords * sizeof(unsigned);
constexpr int kInferenceUs = 5000;

__global__ void fill_mask(unsigned* mask, unsigned value) {
  mask[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

/// `frame` is given its number, and returns whether its result was right.
template <class Frame>
int take_turns(unsigned frames_in_turn, Frame frame) {
  using Clock = std::chrono::steady_clock;
  unsigned number = 0;
  for (std::size_t core = 0; std::cin >> core;) {
    cpu_set_t cores{};
    CPU_SET(core, &cores);
    ::sched_setaffinity(0, sizeof cores, &cores);
    const Clock::time_point start = Clock::now();
    for (unsigned i = 0; i < frames_in_turn; ++i) {
      if (frame(++number)) continue;
      std::fprintf(stderr, "frame %u failed: %s\n", number, cudaGetErrorName(cudaGetLastError()));
      return 1;
    }
    const std::chrono::duration<double, std::micro> took = Clock::now() - start;
    std::cout << took.count() / frames_in_turn << std::endl;
  }
  return 0;
}

/// Nothing but launches, with no framework round them to hide their cost.
int time_launches() {
  return take_turns(40, [](unsigned /*number*/) {
    for (int i = 0; i < 50; ++i) network<<<1, kThreads>>>(0);
    return cudaStreamSynchronize(nullptr) == cudaSuccess;
  });
}

/// A kernel writes `output`, which is copied to `mask` unless it is that. The CPU reads it all.
int time_masks(unsigned* output, unsigned* mask) {
  return take_turns(4, [=](unsigned number) {
    network<<<1, kThreads>>>(kInferenceUs);
    fill_mask<<<kWords / kThreads, kThreads>>>(output, number);
    if (output != mask) cudaMemcpyAsync(mask, output, kMaskBytes, cudaMemcpyDeviceToHost, nullptr);
    return cudaStreamSynchronize(nullptr) == cudaSuccess &&
           std::accumulate(mask, mask + kWords, 0U) == number * kWords;
  });
}

}  // namespace

int main(int argc, char** argv) {
  const std::string loop = argc == 2 ? argv[1] : "";
  if (loop == "launches") return time_launches();
  unsigned* mask = nullptr;
  if (loop == "managed") {
    cudaMallocManaged(&mask, kMaskBytes);
  } else if (loop == "pinned" || loop == "mapped") {
    cudaHostAlloc(&mask, kMaskBytes, loop == "mapped" ? cudaHostAllocMapped : cudaHostAllocDefault);
  } else {
    std::fputs("usage: cuda-loop launches|pinned|mapped|managed\n", stderr);
    return 2;
  }
  unsigned* output = mask;
  if (loop == "pinned") cudaMalloc(&output, kMaskBytes);
  return time_masks(output, mask);
}
