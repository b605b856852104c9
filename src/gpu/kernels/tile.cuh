#pragma once

#include "gpu/kernels/bilinear.cuh"

namespace jx {

// The part of a mask that one block makes in shared memory, and the cells of the grid under it.

/// A tile along one axis.
struct TileSide {
  int start;
  int pixels;
  int first_cell;
  int cells;
};

__device__ inline TileSide tile_side(unsigned index, int length, const Axis& axis) {
  const int start = static_cast<int>(index) * length;
  const int pixels = min(length, axis.pixels - start);
  const int first_cell = grid_tap(start, axis).first;
  return {start, pixels, first_cell, grid_tap(start + pixels - 1, axis).first - first_cell + 1};
}

/// The grid line before the tile's cell number `cell`. The grid's last cell has no width.
__device__ inline int line_of(const TileSide& side, int cell, const Axis& axis) {
  return min(side.first_cell + cell, axis.cells - 1);
}

/// Bounds the width of a tile's cells. Rounding moves a cell's edge by under 0.005 pixels.
__device__ inline int widest_cell(const Axis& axis) {
  return min(static_cast<int>(axis.pixels_per_cell + 0.01F) + 1, +kTileWidth);
}

/// Pixels and cells count from the tile's first.
template <int kLength, int kSmallestCell>
struct SideTable {
  /// A tile may start and end part of the way through a cell.
  static constexpr int kMostCells = (kLength - 1) / kSmallestCell + 2;

  float weight_of_pixel[kLength];
  unsigned char cell_of_pixel[kLength];
  short start_of_cell[kMostCells + 1];

  /// Past the frame's edge, the table repeats the last pixel.
  __device__ void enter(int pixel, const TileSide& side, const Axis& axis) {
    const GridTap tap = grid_tap(side.start + min(pixel, side.pixels - 1), axis);
    const int cell = tap.first - side.first_cell;
    weight_of_pixel[pixel] = tap.weight;
    cell_of_pixel[pixel] = static_cast<unsigned char>(cell);
    if (pixel >= side.pixels) return;
    if (pixel == 0 || grid_tap(side.start + pixel - 1, axis).first != tap.first) {
      start_of_cell[cell] = static_cast<short>(pixel);
    }
    if (pixel == side.pixels - 1) start_of_cell[cell + 1] = static_cast<short>(side.pixels);
  }
};

struct Tile {
  TileSide x;
  TileSide y;
};

constexpr int kQuadsInTileRow = kTileWidth / kQuadBytes;

struct TileLabels {
  Quad quads[kTileHeight][kQuadsInTileRow];

  __device__ unsigned char* row(int index) {
    return reinterpret_cast<unsigned char*>(quads[index]);
  }
};

__device__ inline Quad gather_quad(const unsigned char* bytes) {
  Quad quad{};
  for (int i = 0; i < kQuadBytes; ++i) quad.words[i / 4] |= unsigned{bytes[i]} << (8 * (i % 4));
  return quad;
}

/// Where the frame's width is no multiple of 16, a row may start and end with single bytes.
__device__ inline void store_ragged(const unsigned char* labels, int count, int quad, int start,
                                    unsigned char* mask) {
  JX_ROLLED
  for (int at = quad * kQuadBytes - start % kQuadBytes; at < count; at += kTileWidth) {
    if (at >= 0 && at + kQuadBytes <= count) {
      *reinterpret_cast<Quad*>(mask + (start + at)) = gather_quad(labels + at);
      continue;
    }
    JX_ROLLED
    for (int i = max(at, 0); i < min(at + kQuadBytes, count); ++i) mask[start + i] = labels[i];
  }
}

/// A warp stores whole cache lines, which is what mapped host memory needs.
__device__ inline void store_tile(const Tile& tile, int width, int thread, TileLabels& labels,
                                  unsigned char* mask) {
  const int quad = thread % kQuadsInTileRow;
  JX_ROLLED
  for (int row = thread / kQuadsInTileRow; row < tile.y.pixels;
       row += kBlockThreads / kQuadsInTileRow) {
    const int start = (tile.y.start + row) * width + tile.x.start;
    if (width % kQuadBytes != 0) {
      store_ragged(labels.row(row), tile.x.pixels, quad, start, mask);
    } else if (quad * kQuadBytes < tile.x.pixels) {
      reinterpret_cast<Quad*>(mask + start)[quad] = labels.quads[row][quad];
    }
  }
}

__device__ inline void store_tile(const Tile& tile, int width, int thread, TileLabels& labels,
                                  long long* mask) {
  const int column = thread % kTileWidth;
  if (column >= tile.x.pixels) return;
  JX_ROLLED
  for (int row = thread / kTileWidth; row < tile.y.pixels; row += kBlockThreads / kTileWidth) {
    mask[(tile.y.start + row) * width + tile.x.start + column] = labels.row(row)[column];
  }
}

}  // namespace jx
