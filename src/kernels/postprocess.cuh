#pragma once

#include "kernels/thread.cuh"

namespace jx {

constexpr int kPixelsPerThread = 4;

/// Grid cells per pixel, along each axis.
struct Scale {
  float x;
  float y;
};

/// The two grid lines round a pixel along one axis, and the second one's weight.
struct GridTap {
  int first;
  int second;
  float weight;
};

__device__ inline GridTap grid_tap(int pixel, float scale, int cells) {
  // Rounded by itself: fused with the subtraction, it would give other weights than on a CPU.
  const float position = __fmul_rn(scale, static_cast<float>(pixel));
  const int first = min(static_cast<int>(position), cells - 1);
  return {first, min(first + 1, cells - 1), position - static_cast<float>(first)};
}

/// Its roundings are spelled out, so that equal logits give equal values wherever it is inlined.
__device__ inline float blend(float first, float second, float weight) {
  return __fmaf_rn(weight, second, __fmul_rn(1 - weight, first));
}

/// The lowest class wins a tie, and the first NaN beats every number.
__device__ inline bool beats(float challenger, float holder) {
  return !(challenger <= holder) && !isnan(holder);
}

__device__ inline unsigned winner_at(const float* __restrict__ logits, Extent grid, int classes,
                                     GridTap x, GridTap y) {
  const float* upper = logits + row_start(y.first, grid.width);
  const float* lower = logits + row_start(y.second, grid.width);
  float best = 0;
  int winner = 0;
  for (int label = 0; label < classes; ++label, upper += area(grid), lower += area(grid)) {
    const float value = blend(blend(upper[x.first], upper[x.second], x.weight),
                              blend(lower[x.first], lower[x.second], x.weight), y.weight);
    if (label == 0 || beats(value, best)) {
      best = value;
      winner = label;
    }
  }
  return static_cast<unsigned>(winner);
}

/// Each thread stores four pixels as one word: single bytes are slow into uncached host memory.
__global__ void upsample_argmax(const float* __restrict__ logits, Extent grid, int classes,
                                Scale scale, unsigned char* __restrict__ mask, Extent frame) {
  const int first = thread_number() * kPixelsPerThread;
  const int count = min(kPixelsPerThread, area(frame) - first);
  unsigned packed = 0;
  for (int i = 0; i < count; ++i) {
    const GridTap x = grid_tap((first + i) % frame.width, scale.x, grid.width);
    const GridTap y = grid_tap((first + i) / frame.width, scale.y, grid.height);
    packed |= winner_at(logits, grid, classes, x, y) << (8 * i);
  }
  if (count == kPixelsPerThread) {
    *reinterpret_cast<unsigned*>(mask + first) = packed;
    return;
  }
  for (int i = 0; i < count; ++i) mask[first + i] = static_cast<unsigned char>(packed >> (8 * i));
}

}  // namespace jx
