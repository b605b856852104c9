// Loops in CUDA C++: cuda-loop launches|pinned|mapped|managed. Prints the median frame and the
// tenth percentile, in microseconds.

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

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
int time_frames(unsigned count, Frame frame) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> us;
  for (unsigned number = 0; number < count; ++number) {
    const Clock::time_point start = Clock::now();
    if (!frame(number)) {
      std::fprintf(stderr, "frame %u failed: %s\n", number, cudaGetErrorName(cudaGetLastError()));
      return 1;
    }
    const std::chrono::duration<double, std::micro> took = Clock::now() - start;
    if (number >= count / 4) us.push_back(took.count());
  }
  std::sort(us.begin(), us.end());
  std::printf("%f %f\n", us[us.size() / 2], us[us.size() / 10]);
  return 0;
}

/// Nothing but launches, with no framework round them to hide their cost.
int time_launches() {
  return time_frames(4000, [](unsigned /*number*/) {
    for (int i = 0; i < 50; ++i) network<<<1, kThreads>>>(0);
    return cudaStreamSynchronize(nullptr) == cudaSuccess;
  });
}

/// A kernel writes `output`, which is copied to `mask` unless it is that. The CPU reads it all.
int time_masks(unsigned* output, unsigned* mask) {
  return time_frames(300, [=](unsigned number) {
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
