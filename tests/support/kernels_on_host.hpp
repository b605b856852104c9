#pragma once

// Lets a CPU run the kernels' own source, a block at a time and a thread at a time, so that their
// logic is tested where there is no GPU. Include it before them.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "gpu/kernels/extent.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
#define JX_KERNELS_ON_HOST
#define __device__
#define __global__ inline
#define __shared__ static
#define __launch_bounds__(...)

namespace jx {

struct GridIndex {
  unsigned x = 0;
  unsigned y = 0;
  unsigned z = 0;
};

inline GridIndex threadIdx;
inline GridIndex blockIdx;
inline GridIndex gridDim;
constexpr GridIndex blockDim{kBlockThreads, 1, 1};

using std::isnan;
using std::max;
using std::min;

inline float __fmul_rn(float a, float b) {
  return a * b;
}

inline float __fadd_rn(float a, float b) {
  return a + b;
}

inline float __fdividef(float a, float b) {
  return a / b;
}

inline float __ldg(const float* address) {
  return *address;
}

inline float __uint_as_float(unsigned bits) {
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

inline int __ffs(int bits) {
  return __builtin_ffs(bits);
}

inline int __popc(unsigned bits) {
  return __builtin_popcount(bits);
}

inline int atomicAdd(int* address, int value) {
  return std::exchange(*address, *address + value);
}

inline void atomicOr(unsigned* address, unsigned bits) {
  *address |= bits;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

/// The order turns round now and then, so a thread that counts on another's work in the same
/// step goes wrong.
template <class Step>
void each_thread(Step step) {
  static unsigned steps = 0;
  const bool backwards = ++steps % 3 == 0;
  for (int i = 0; i < kBlockThreads; ++i) step(backwards ? kBlockThreads - 1 - i : i);
}

/// For a kernel that is written in each_thread steps.
template <class Kernel>
void run_blocks(int across, int down, Kernel kernel) {
  threadIdx = {};
  for (int block = across * down - 1; block >= 0; --block) {
    blockIdx = {static_cast<unsigned>(block % across), static_cast<unsigned>(block / across), 0};
    kernel();
  }
}

/// For a kernel whose threads share nothing. The last block is whole, as on a GPU.
template <class Kernel>
void run_threads(std::size_t threads, Kernel kernel, int rows = 1) {
  gridDim.y = static_cast<unsigned>(rows);
  for (unsigned row = 0; row < gridDim.y; ++row) {
    for (blockIdx = {0, row}; std::size_t{blockIdx.x} * kBlockThreads < threads; ++blockIdx.x) {
      for (threadIdx = {}; threadIdx.x < blockDim.x; ++threadIdx.x) kernel();
    }
  }
}

}  // namespace jx
