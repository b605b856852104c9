#pragma once

#include "gpu/kernels/extent.hpp"

namespace jx {

/// Bilinear upsampling with aligned corners, along one axis.
struct Axis {
  int cells;
  int pixels;
  float cells_per_pixel;
  float pixels_per_cell;
};

/// Logits on the GPU, as class, row, column, and the frame that they are to cover.
struct Upsampling {
  const float* logits;
  int classes;
  Axis x;
  Axis y;
};

/// What a block of the pruned kernel makes. A row of it is a line of the GPU's cache.
constexpr int kTileWidth = 128;
constexpr int kTileHeight = 32;

/// Cells of fewer pixels leave little to save, and are more to keep track of.
constexpr int kSmallestPrunedCell = 4;

/// Cityscapes' 19 classes and Pascal VOC's 21 are one batch of loads. An odd count also spreads a
/// warp's grid points over the banks of shared memory.
constexpr int kClassesAtOnce = 21;

/// With cells this large and one batch of classes, a tile's logits fit in shared memory.
constexpr int kSmallestKeptCell = 8;

#ifndef __CUDACC_RTC__

inline Axis make_axis(int cells, int pixels) {
  const auto ratio = [](int above, int below) {
    return static_cast<float>(above) / static_cast<float>(below);
  };
  return {cells, pixels, pixels > 1 ? ratio(cells - 1, pixels - 1) : 0,
          cells > 1 ? ratio(pixels - 1, cells - 1) : static_cast<float>(pixels)};
}

inline Upsampling make_upsampling(const float* logits, Extent grid, int classes, Extent frame) {
  return {logits, classes, make_axis(grid.width, frame.width),
          make_axis(grid.height, frame.height)};
}

inline bool cells_are_at_least(const Upsampling& job, float pixels) {
  return job.x.pixels_per_cell >= pixels && job.y.pixels_per_cell >= pixels;
}

inline bool is_worth_pruning(const Upsampling& job) {
  return cells_are_at_least(job, kSmallestPrunedCell);
}

inline bool can_keep_logits(const Upsampling& job) {
  return job.classes <= kClassesAtOnce && cells_are_at_least(job, kSmallestKeptCell);
}

inline Extent tiles_of(const Upsampling& job) {
  return {(job.x.pixels - 1) / kTileWidth + 1, (job.y.pixels - 1) / kTileHeight + 1};
}

#endif

}  // namespace jx
