#pragma once

#include "kernels/extent.hpp"

namespace jx {

/// A picture has at most 2^28 pixels, so an int counts them.
__device__ inline int thread_number() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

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
