#pragma once

// The picture that scenario buffers hold: a byte is its column's shade plus its row's. Kernels
// include this header too, so it includes nothing.

#ifdef __CUDACC__
#define JX_HOST_DEVICE __host__ __device__
#else
#define JX_HOST_DEVICE
#endif

namespace jx {

/// Bars, which show a wrong pitch as a slant.
JX_HOST_DEVICE inline int column_shade(int x) {
  return (x / 40 % 2) * 48 + x % 7;
}

JX_HOST_DEVICE inline int row_shade(int y) {
  return (y / 40 % 2) * 16 + y % 5;
}

}  // namespace jx
