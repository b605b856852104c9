#pragma once

#include "gpu/kernels/thread.cuh"

namespace jx {

constexpr int kColours = 3;

/// A thread of a convolution computes this many channels, and the head reads this many.
constexpr int kChannelGroup = 8;

__global__ void normalise(const unsigned char* __restrict__ rgb, float* __restrict__ planes,
                          Extent frame) {
  const int pixel = thread_number();
  if (pixel >= area(frame)) return;
  for (int colour = 0; colour < kColours; ++colour) {
    planes[plane_start(colour, frame) + pixel] =
        static_cast<float>(rgb[kColours * pixel + colour]) / 255;
  }
}

/// The pixels that one cell covers along an axis. At most 8 are sampled, which keeps the kernel
/// short at any stride.
struct Footprint {
  int begin;
  int end;
  int step;
};

__device__ inline Footprint footprint(int cell, int cells, int pixels) {
  const int begin = cell * pixels / cells;
  const int end = max(begin + 1, (cell + 1) * pixels / cells);
  return {begin, end, (end - begin + 7) / 8};
}

/// blockIdx.y is the colour.
__global__ void pool(const float* __restrict__ planes, Extent frame, float* __restrict__ pooled,
                     Extent grid) {
  const int cell = thread_number();
  if (cell >= area(grid)) return;
  const int colour = static_cast<int>(blockIdx.y);
  const Footprint across = footprint(cell % grid.width, grid.width, frame.width);
  const Footprint down = footprint(cell / grid.width, grid.height, frame.height);
  const float* plane = planes + plane_start(colour, frame);
  float sum = 0;
  float count = 0;
  for (int y = down.begin; y < down.end; y += down.step) {
    for (int x = across.begin; x < across.end; x += across.step) {
      sum += plane[y * frame.width + x];
      count += 1;
    }
  }
  pooled[plane_start(colour, grid) + cell] = sum / count;
}

/// blockIdx.y is the channel. Weights are [channel][colour].
__global__ void stem(const float* __restrict__ pooled, const float* __restrict__ weights,
                     float* __restrict__ features, Extent grid) {
  const int cell = thread_number();
  if (cell >= area(grid)) return;
  const int channel = static_cast<int>(blockIdx.y);
  float sum = 0;
  for (int colour = 0; colour < kColours; ++colour) {
    sum += weights[kColours * channel + colour] * pooled[plane_start(colour, grid) + cell];
  }
  features[plane_start(channel, grid) + cell] = sum;
}

/// blockIdx.y is the group of output channels. Weights are [group][input][tap][output in group].
/// The border repeats.
__global__ void convolution(const float* __restrict__ in, const float* __restrict__ weights,
                            float* __restrict__ out, int channels, Extent grid) {
  const int cell = thread_number();
  if (cell >= area(grid)) return;
  const int first_output = static_cast<int>(blockIdx.y) * kChannelGroup;
  int taps[9];
  for (int tap = 0; tap < 9; ++tap) {
    const int x = min(max(cell % grid.width + tap % 3 - 1, 0), grid.width - 1);
    const int y = min(max(cell / grid.width + tap / 3 - 1, 0), grid.height - 1);
    taps[tap] = y * grid.width + x;
  }
  float sums[kChannelGroup] = {};
  const float* weight = weights + row_start(first_output, channels * 9);
  for (int input = 0; input < channels; ++input, in += area(grid)) {
    for (const int tap : taps) {
      const float value = in[tap];
      for (float& sum : sums) sum += *weight++ * value;
    }
  }
  for (int i = 0; i < kChannelGroup; ++i) {
    out[plane_start(first_output + i, grid) + cell] = fminf(fmaxf(sums[i], -1), 1);
  }
}

/// blockIdx.y is the class. Its weights are its colour, then one for each context channel read.
__global__ void head(const float* __restrict__ detail, Extent grid,
                     const float* __restrict__ context, Extent context_grid,
                     const float* __restrict__ weights, float* __restrict__ logits, int rotation) {
  const int cell = thread_number();
  if (cell >= area(grid)) return;
  const int label = static_cast<int>(blockIdx.y);
  const float* weight = weights + row_start(label, kColours + kChannelGroup);
  float distance = 0;
  for (int colour = 0; colour < kColours; ++colour) {
    const float difference = detail[plane_start(colour, grid) + cell] - *weight++;
    distance += difference * difference;
  }
  float score = 10 / (1 + 100 * distance);
  const int x = cell % grid.width * context_grid.width / grid.width;
  const int y = cell / grid.width * context_grid.height / grid.height;
  const float* feature = context + row_start(y, context_grid.width) + x;
  for (int i = 0; i < kChannelGroup; ++i)
    score += *weight++ * feature[plane_start(i, context_grid)];
  logits[plane_start((label + rotation) % static_cast<int>(gridDim.y), grid) + cell] = score;
}

}  // namespace jx
