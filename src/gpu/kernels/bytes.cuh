#pragma once

#include "gpu/kernels/thread.cuh"

namespace jx {

// Each thread of these kernels has 16 bytes, and the last thread may have fewer.

__device__ inline long long first_byte() {
  return row_start(thread_number(), kQuadBytes);
}

__device__ inline void store_quad(unsigned char* data, long long bytes, const Quad& quad) {
  const long long first = first_byte();
  if (first + kQuadBytes <= bytes) {
    *reinterpret_cast<Quad*>(data + first) = quad;
    return;
  }
  for (int i = 0; i < kQuadBytes; ++i) {
    if (first + i < bytes) {
      data[first + i] = static_cast<unsigned char>(quad.words[i / 4] >> (8 * (i % 4)));
    }
  }
}

/// Bytes past the end are those of `quad`.
__device__ inline Quad load_quad(const unsigned char* data, long long bytes, Quad quad) {
  const long long first = first_byte();
  if (first + kQuadBytes <= bytes) return *reinterpret_cast<const Quad*>(data + first);
  for (int i = 0; i < kQuadBytes; ++i) {
    const int shift = 8 * (i % 4);
    if (first + i < bytes) {
      quad.words[i / 4] = (quad.words[i / 4] & ~(0xffU << shift)) | unsigned{data[first + i]}
                                                                        << shift;
    }
  }
  return quad;
}

__device__ inline Quad pattern_quad(unsigned seed, unsigned step) {
  const unsigned word = seed + 4 * static_cast<unsigned>(thread_number()) * step;
  return {{word, word + step, word + 2 * step, word + 3 * step}};
}

__global__ void copy_bytes(const unsigned char* __restrict__ from, unsigned char* __restrict__ to,
                           long long bytes) {
  store_quad(to, bytes, load_quad(from, bytes, {}));
}

__global__ void fill_pattern(unsigned char* data, long long bytes, unsigned seed, unsigned step) {
  store_quad(data, bytes, pattern_quad(seed, step));
}

__global__ void check_pattern(const unsigned char* data, long long bytes, unsigned seed,
                              unsigned step, int* differs) {
  const Quad expected = pattern_quad(seed, step);
  const Quad found = load_quad(data, bytes, expected);
  for (int i = 0; i < 4; ++i) {
    if (found.words[i] != expected.words[i]) *differs = 1;
  }
}

}  // namespace jx
