#pragma once

#include "core/workload/element.hpp"
#include "gpu/kernels/thread.cuh"

namespace jx {

/// By hand, since device code here includes no header. The result is exact.
__device__ inline float float_of_half(unsigned half) {
  const unsigned shifted = (half & 0x7fffU) << 13U;
  const float size = shifted >= 0x0f800000U
                         ? __uint_as_float(shifted | 0x7f800000U)
                         : __uint_as_float(shifted) * __uint_as_float(239U << 23U);
  return (half & 0x8000U) != 0 ? -size : size;
}

template <class Item>
__device__ inline Item item_at(const void* data, long long index) {
  return static_cast<const Item*>(data)[index];
}

__device__ inline long long integer_at(const void* data, Element element, long long index) {
  if (element == Element::Int64) return item_at<long long>(data, index);
  if (element == Element::Int32) return item_at<int>(data, index);
  if (element == Element::Int8) return item_at<signed char>(data, index);
  return item_at<unsigned char>(data, index);
}

__device__ inline float value_at(const void* data, Element element, long long index) {
  if (element == Element::Float32) return item_at<float>(data, index);
  if (element == Element::Float16) return float_of_half(item_at<unsigned short>(data, index));
  if (element != Element::BFloat16) return static_cast<float>(integer_at(data, element, index));
  return __uint_as_float(unsigned{item_at<unsigned short>(data, index)} << 16U);
}

/// A thread has one cell, of the channel that is its block's row.
__global__ void unpack_planes(const void* output, Element element, bool channels_last, Extent grid,
                              float* planes) {
  const int cell = thread_number();
  if (cell >= area(grid)) return;
  const int channel = static_cast<int>(blockIdx.y);
  const long long at = plane_start(channel, grid) + cell;
  planes[at] = value_at(
      output, element, channels_last ? row_start(cell, static_cast<int>(gridDim.y)) + channel : at);
}

__global__ void unpack_one_channel(const void* output, Element element, float threshold,
                                   Extent grid, float* planes) {
  const int cell = thread_number();
  if (cell >= area(grid)) return;
  planes[cell] = threshold;
  planes[plane_start(1, grid) + cell] = value_at(output, element, cell);
}

/// A thread stores 16 bytes of labels at once, but for the last, which may have fewer.
template <class Label>
__global__ void narrow_class_map(const void* output, Element element, int pixels, Label* mask) {
  constexpr int kLabels = kQuadBytes / static_cast<int>(sizeof(Label));
  const long long first = row_start(thread_number(), kLabels);
  const auto label = [&](int i) {
    return static_cast<unsigned>(integer_at(output, element, first + i)) & 0xffU;
  };
  if (first + kLabels > pixels) {
    for (int i = 0; first + i < pixels; ++i) mask[first + i] = static_cast<Label>(label(i));
    return;
  }
  Quad quad = {};
  for (int i = 0; i < kLabels; ++i) {
    const int byte = i * static_cast<int>(sizeof(Label));
    quad.words[byte / 4] |= label(i) << (8 * (byte % 4));
  }
  *reinterpret_cast<Quad*>(mask + first) = quad;
}

}  // namespace jx
