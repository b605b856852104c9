#pragma once

#include "gpu/kernels/thread.cuh"
#include "gpu/kernels/upsampling.hpp"

namespace jx {

// Every rounding is spelled out, and nothing is fused. So each kernel that uses these gives the
// same bits as every other, and as the CPU reference.

/// The two grid lines round a pixel along one axis, and the second one's weight.
struct GridTap {
  int first;
  int second;
  float weight;
};

__device__ inline GridTap grid_tap(int pixel, const Axis& axis) {
  const float position = __fmul_rn(axis.cells_per_pixel, static_cast<float>(pixel));
  const int first = min(static_cast<int>(position), axis.cells - 1);
  return {first, min(first + 1, axis.cells - 1), position - static_cast<float>(first)};
}

__device__ inline float blend(float first, float second, float weight) {
  return __fadd_rn(__fmul_rn(1 - weight, first), __fmul_rn(weight, second));
}

/// One class along one row of the grid.
__device__ inline float blend_across(const Upsampling& job, int label, int row, GridTap x) {
  const float* plane = job.logits + plane_start(label, {job.x.cells, job.y.cells});
  const int start = row * job.x.cells;
  return blend(__ldg(plane + (start + x.first)), __ldg(plane + (start + x.second)), x.weight);
}

__device__ inline float upsampled_logit(const Upsampling& job, int label, GridTap x, GridTap y) {
  return blend(blend_across(job, label, y.first, x), blend_across(job, label, y.second, x),
               y.weight);
}

/// The lowest class wins a tie, and the first NaN beats every number.
template <class ValueOf>
__device__ inline int argmax_of(int classes, ValueOf value_of) {
  float best = value_of(0);
  int winner = 0;
  for (int label = 1; label < classes; ++label) {
    const float value = value_of(label);
    if (!(value <= best) && !isnan(best)) {
      best = value;
      winner = label;
    }
  }
  return winner;
}

__device__ inline int winner_at(const Upsampling& job, GridTap x, GridTap y) {
  return argmax_of(job.classes, [&](int label) { return upsampled_logit(job, label, x, y); });
}

}  // namespace jx
