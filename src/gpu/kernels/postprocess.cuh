#pragma once

#include "gpu/kernels/bilinear.cuh"

namespace jx {

// The plain kernels, which weigh every class at every pixel.

/// Bytes are stored four at a time, as one word.
template <class Label>
struct LabelsPerThread {
  static constexpr int kCount = sizeof(Label) == 1 ? 4 : 1;
};

template <class LabelOf>
__device__ inline void store_labels(unsigned char* mask, int pixels, LabelOf label_of) {
  constexpr int kCount = LabelsPerThread<unsigned char>::kCount;
  const int first = thread_number() * kCount;
  const int count = min(kCount, pixels - first);
  unsigned packed = 0;
  for (int i = 0; i < count; ++i) packed |= static_cast<unsigned>(label_of(first + i)) << (8 * i);
  if (count == kCount) {
    *reinterpret_cast<unsigned*>(mask + first) = packed;
    return;
  }
  for (int i = 0; i < count; ++i) mask[first + i] = static_cast<unsigned char>(packed >> (8 * i));
}

template <class LabelOf>
__device__ inline void store_labels(long long* mask, int pixels, LabelOf label_of) {
  const int pixel = thread_number();
  if (pixel < pixels) mask[pixel] = label_of(pixel);
}

template <class Label>
__global__ void upsample_argmax(Upsampling job, Label* __restrict__ mask) {
  store_labels(mask, job.x.pixels * job.y.pixels, [&](int pixel) {
    return winner_at(job, grid_tap(pixel % job.x.pixels, job.x),
                     grid_tap(pixel / job.x.pixels, job.y));
  });
}

__global__ void upsample(Upsampling job, float* __restrict__ planes) {
  const Extent frame{job.x.pixels, job.y.pixels};
  const int pixel = thread_number();
  if (pixel >= area(frame)) return;
  const GridTap x = grid_tap(pixel % frame.width, job.x);
  const GridTap y = grid_tap(pixel / frame.width, job.y);
  for (int label = 0; label < job.classes; ++label) {
    planes[plane_start(label, frame) + pixel] = upsampled_logit(job, label, x, y);
  }
}

template <class Label>
__global__ void argmax(const float* __restrict__ planes, int classes, Extent frame,
                       Label* __restrict__ mask) {
  store_labels(mask, area(frame), [&](int pixel) {
    return argmax_of(classes,
                     [&](int label) { return __ldg(planes + plane_start(label, frame) + pixel); });
  });
}

}  // namespace jx
