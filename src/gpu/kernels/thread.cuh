#pragma once

#include "gpu/kernels/extent.hpp"

/// Marks a loop that seldom goes round twice, where unrolling only adds instructions to fetch.
#ifdef __CUDACC__
#define JX_ROLLED _Pragma("unroll 1")
#else
#define JX_ROLLED
#endif

namespace jx {

/// A picture has at most 2^28 pixels, so an int counts them.
__device__ inline int thread_number() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

/// One step of a kernel whose threads share memory: every thread of the block does its part, and
/// then waits for the others. Tests stand in a loop for it, to run such kernels on a CPU.
#ifndef JX_KERNELS_ON_HOST
template <class Step>
__device__ inline void each_thread(Step step) {
  step(static_cast<int>(threadIdx.x));
  __syncthreads();
}
#endif

/// The widest load or store. Narrower stores are slow into uncached host memory.
struct alignas(16) Quad {
  unsigned words[4];
};

constexpr int kQuadBytes = 16;

__device__ inline int area(Extent extent) {
  return extent.width * extent.height;
}

/// Where row number `index` starts, in rows of `length`.
__device__ inline long long row_start(int index, int length) {
  return static_cast<long long>(index) * length;
}

/// Where plane number `index` starts, which an int may not hold.
__device__ inline long long plane_start(int index, Extent extent) {
  return row_start(index, area(extent));
}

}  // namespace jx
