#pragma once

#include "gpu/kernels/tile.cuh"

namespace jx {

// What the threads of the pruned kernel share. Cells and grid points count from the tile's first.

struct ContestedCell {
  unsigned contenders[256 / 32];  ///< A bit for each class.
  unsigned char x;
  unsigned char y;
  bool is_tame;
};

/// Where a cell's logits are: upper left, upper right, lower left, lower right.
struct CellCorners {
  int at[4];
};

__device__ inline int grid_point(const Upsampling& job, const Tile& tile, int x, int y) {
  return line_of(tile.y, y, job.y) * job.x.cells + line_of(tile.x, x, job.x);
}

/// Cells of 4 pixels leave at most 2^32 logits, and a 32-bit index halves the cost of a load.
__device__ inline float load_logit(const Upsampling& job, int label, int point) {
  const auto plane = static_cast<unsigned>(job.x.cells * job.y.cells);
  return __ldg(job.logits + (static_cast<unsigned>(label) * plane + static_cast<unsigned>(point)));
}

template <int kSmallestCell>
struct TileMemory {
  using Columns = SideTable<kTileWidth, kSmallestCell>;
  using Rows = SideTable<kTileHeight, kSmallestCell>;
  static constexpr int kPointsAcross = Columns::kMostCells + 1;
  static constexpr int kPoints = kPointsAcross * (Rows::kMostCells + 1);

  TileLabels labels;
  Columns columns;
  Rows rows;
  short verdicts[kPoints];  ///< Each grid point's winner, with kNarrowLead or kNotTame.
  ContestedCell contested[Rows::kMostCells * Columns::kMostCells];
  int contested_count;

  /// Corner 0 to 3 of a cell.
  __device__ static int point_of(int x, int y, int corner = 0) {
    return (y + corner / 2) * kPointsAcross + x + corner % 2;
  }
};

/// This layout suits any job that is worth pruning. A contested cell's logits are loaded again.
struct ReloadsLogits : TileMemory<kSmallestPrunedCell> {
  __device__ static void keep(int /*point*/, int /*label*/, float /*value*/) {}

  __device__ static int place_of(const Upsampling& job, const Tile& tile, int x, int y,
                                 int corner) {
    return grid_point(job, tile, x + corner % 2, y + corner / 2);
  }

  __device__ static float logit(const Upsampling& job, int label, int place) {
    return load_logit(job, label, place);
  }
};

/// This layout keeps a tile's logits in shared memory, which the common jobs have room for.
struct KeepsLogits : TileMemory<kSmallestKeptCell> {
  float logits[kPoints * kClassesAtOnce];

  __device__ void keep(int point, int label, float value) {
    logits[point * kClassesAtOnce + label] = value;
  }

  __device__ static int place_of(const Upsampling& /*job*/, const Tile& /*tile*/, int x, int y,
                                 int corner) {
    return point_of(x, y, corner) * kClassesAtOnce;
  }

  __device__ float logit(const Upsampling& /*job*/, int label, int place) const {
    return logits[place + label];
  }
};

template <class Memory>
__device__ inline CellCorners corners_of(const Upsampling& job, const Tile& tile,
                                         const ContestedCell& cell) {
  CellCorners corners{};
  for (int i = 0; i < 4; ++i) corners.at[i] = Memory::place_of(job, tile, cell.x, cell.y, i);
  return corners;
}

}  // namespace jx
