#pragma once

#include "core/workload/test_card.hpp"
#include "gpu/kernels/paint_job.hpp"
#include "gpu/kernels/spin.cuh"
#include "gpu/kernels/thread.cuh"

namespace jx {

/// A surface's x is in bytes, whatever its format.
__device__ inline int load_byte(const Rows& rows, int x, int y) {
  if (rows.surface == 0) return rows.base[row_start(y, rows.pitch) + x];
  if (rows.channels == 1) return surf2Dread<unsigned char>(rows.surface, x, y);
  const auto pair = surf2Dread<uchar2>(rows.surface, x - x % 2, y);
  return x % 2 == 0 ? pair.x : pair.y;
}

/// Stores bytes x and x + 1, or only the first at the end of an odd row.
__device__ inline void store_pair(const Rows& rows, int x, int y, uchar2 pair) {
  const bool both = x + 1 < rows.width;
  if (rows.surface == 0) {
    unsigned char* at = rows.base + row_start(y, rows.pitch) + x;
    at[0] = pair.x;
    if (both) at[1] = pair.y;
  } else if (rows.channels == 2) {
    surf2Dwrite(pair, rows.surface, x, y);
  } else {
    surf2Dwrite(pair.x, rows.surface, x, y);
    if (both) surf2Dwrite(pair.y, rows.surface, x + 1, y);
  }
}

/// The byte must match scenario/expected_content.cpp. `row` counts from the output's first.
__device__ inline unsigned char painted_byte(const PaintJob& job, int x, int row) {
  int value = column_shade(x) + job.stamp;
  if (job.input_count == 0) value += row_shade(job.output.first + row);
  for (int i = 0; i < job.input_count; ++i) {
    const Rows& input = job.inputs[i];
    const int column = x % input.width;
    value += load_byte(input, column, input.first + row * input.count / job.output.count) -
             column_shade(column);
  }
  return static_cast<unsigned char>(value);
}

/// Blocks take rows in turn.
__global__ void paint(PaintJob job) {
  const long long start_ns = gpu_time_ns();
  const Rows& output = job.output;
  for (int row = static_cast<int>(blockIdx.x); row < output.count;
       row += static_cast<int>(gridDim.x)) {
    spin_until(start_ns + job.duration_ns * (row + 1) / output.count);
    for (int x = 2 * static_cast<int>(threadIdx.x); x < output.width;
         x += 2 * static_cast<int>(blockDim.x)) {
      store_pair(output, x, output.first + row,
                 make_uchar2(painted_byte(job, x, row), painted_byte(job, x + 1, row)));
    }
  }
  spin_until(start_ns + job.duration_ns);
  if (job.stray != nullptr && thread_number() == 0) *job.stray = 1;
}

}  // namespace jx
