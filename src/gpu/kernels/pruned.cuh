#pragma once

#include "core/workload/pruning.hpp"
#include "gpu/kernels/tile_memory.cuh"

namespace jx {

// Upsampling and argmax that give the plain kernel's mask for a small part of its work.
// workload/pruning.hpp says why they may. A block makes one tile, in five steps:
//
// 1. A thread for each grid point finds the class that wins there.
// 2. Every cell is painted with its first corner's class, and listed as contested unless that class
//    has clearly won all four.
// 3. A few threads for each contested cell sift out the classes that cannot win in it.
// 4. A thread for each column of such a cell weighs the rest at its pixels.
// 5. The tile is stored.
//
// Few cells are contested, so working from a list keeps whole warps busy.

/// With aligned corners, a cell at stride 8 is up to 9 pixels high.
constexpr int kRowsAtOnce = 9;

/// The quotient is exact below 2^16, in a few instructions where an integer division takes thirty.
__device__ inline int small_quotient(int dividend, int divisor) {
  return static_cast<int>(
      __fdividef(static_cast<float>(dividend) + 0.5F, static_cast<float>(divisor)));
}

/// The class that wins at a grid point, with kNarrowLead or kNotTame. A batch of loads is in
/// flight together, since their latency is most of this kernel's time.
template <class Memory>
__device__ inline int judge_corner(const Upsampling& job, const Tile& tile, int x, int y,
                                   Memory& memory) {
  constexpr int kBatch = kClassesAtOnce;
  const int point = grid_point(job, tile, x, y);
  constexpr float kFiller = -kTameLimit / (2 * kBatch);  // for the rest of the last batch
  float best = -kTameLimit;
  float second = -kTameLimit;
  float magnitude = 0;
  int winner = 0;
  for (int first = 0; first < job.classes; first += kBatch) {
    float values[kBatch];
    for (int i = 0; i < kBatch; ++i) {
      values[i] = load_logit(job, min(first + i, job.classes - 1), point);
    }
    for (int i = 0; i < kBatch; ++i) {
      memory.keep(Memory::point_of(x, y), i, values[i]);
      if (first + i >= job.classes) values[i] = kFiller;
      magnitude += fabsf(values[i]);
      second = fmaxf(second, fminf(best, values[i]));
      winner = values[i] > best ? first + i : winner;
      best = fmaxf(best, values[i]);
    }
  }
  if (!(magnitude < kTameLimit) || winner >= job.classes) return kNotTame;
  const float margin = kRelativeMargin * (fabsf(best) + fabsf(second)) + kAbsoluteMargin;
  return best - second > margin ? winner : winner | kNarrowLead;
}

template <class Memory>
__device__ inline void judge_corners(const Upsampling& job, const Tile& tile, int thread,
                                     Memory& memory) {
  const int across = tile.x.cells + 1;
  JX_ROLLED
  for (int point = thread; point < across * (tile.y.cells + 1); point += kBlockThreads) {
    const int y = small_quotient(point, across);
    const int x = point - y * across;
    memory.verdicts[Memory::point_of(x, y)] =
        static_cast<short>(judge_corner(job, tile, x, y, memory));
  }
}

/// A thread paints four columns of a row of cells.
template <class Memory>
__device__ inline void paint_cells(const Tile& tile, int thread, Memory& memory) {
  constexpr int kWords = kTileWidth / 4;
  const int word = thread % kWords;
  JX_ROLLED
  for (int y = thread / kWords; y < tile.y.cells; y += kBlockThreads / kWords) {
    unsigned labels = 0;
    for (int i = 0; i < 4; ++i) {
      const int corner =
          memory.verdicts[Memory::point_of(memory.columns.cell_of_pixel[4 * word + i], y)];
      labels |= static_cast<unsigned>(corner & kWinnerBits) << (8 * i);
    }
    const int end = memory.rows.start_of_cell[y + 1];
    JX_ROLLED
    for (int row = memory.rows.start_of_cell[y]; row < end; ++row) {
      memory.labels.quads[row][word / 4].words[word % 4] = labels;
    }
  }
}

template <class Memory>
__device__ inline void list_contested_cells(const Tile& tile, int thread, Memory& memory) {
  JX_ROLLED
  for (int index = thread; index < tile.x.cells * tile.y.cells; index += kBlockThreads) {
    const int y = small_quotient(index, tile.x.cells);
    const int x = index - y * tile.x.cells;
    int in_any = 0;
    int in_all = kWinnerBits;
    for (int i = 0; i < 4; ++i) {
      in_any |= memory.verdicts[Memory::point_of(x, y, i)];
      in_all &= memory.verdicts[Memory::point_of(x, y, i)];
    }
    if (in_any == in_all) continue;
    ContestedCell& cell = memory.contested[atomicAdd(&memory.contested_count, 1)];
    cell = {
        {}, static_cast<unsigned char>(x), static_cast<unsigned char>(y), (in_any & kNotTame) == 0};
  }
}

constexpr int kSiftersOfCell = 4;

/// A class contends unless it is safely below the mean of the corners' winners at all four. Each
/// of a cell's threads takes its share of the batches.
template <class Memory>
__device__ inline void sift_classes(const Upsampling& job, const Tile& tile, int share,
                                    ContestedCell& cell, const Memory& memory) {
  const CellCorners corners = corners_of<Memory>(job, tile, cell);
  float bars[4];
  for (int i = 0; i < 4; ++i) {
    float sum = 0;
    float magnitude = 0;
    for (int j = 0; j < 4; ++j) {
      const float value = memory.logit(
          job, memory.verdicts[Memory::point_of(cell.x, cell.y, j)] & kWinnerBits, corners.at[i]);
      sum += value;
      magnitude += fabsf(value);
    }
    bars[i] = sum / 4 - kRelativeMargin * magnitude - kAbsoluteMargin;
  }
  constexpr int kBatch = 5;
  for (int first = share * kBatch; first < job.classes; first += kSiftersOfCell * kBatch) {
    float leads[kBatch];
    for (int j = 0; j < kBatch; ++j) {
      const int label = min(first + j, job.classes - 1);
      const auto lead = [&](int i) { return memory.logit(job, label, corners.at[i]) - bars[i]; };
      leads[j] = fmaxf(fmaxf(lead(0), lead(1)), fmaxf(lead(2), lead(3)));
    }
    for (int j = 0; j < kBatch; ++j) {
      const auto label = static_cast<unsigned>(min(first + j, job.classes - 1));
      if (leads[j] >= 0) atomicOr(&cell.contenders[label / 32], 1U << label % 32);
    }
  }
}

template <class Memory>
__device__ inline void sift_cells(const Upsampling& job, const Tile& tile, int thread,
                                  Memory& memory) {
  JX_ROLLED
  for (int item = thread; item < memory.contested_count * kSiftersOfCell; item += kBlockThreads) {
    ContestedCell& cell = memory.contested[item / kSiftersOfCell];
    if (cell.is_tame) sift_classes(job, tile, item % kSiftersOfCell, cell, memory);
  }
}

/// Up to kRowsAtOnce pixels of one column of a cell.
struct ColumnContest {
  float down[kRowsAtOnce];
  float best[kRowsAtOnce];
  int winners[kRowsAtOnce];

  __device__ void challenge(int label, float upper, float lower) {
    for (int i = 0; i < kRowsAtOnce; ++i) {
      const float value = blend(upper, lower, down[i]);
      winners[i] = value > best[i] ? label : winners[i];
      best[i] = fmaxf(best[i], value);
    }
  }
};

/// Each class is blended across only once, and is loaded while the one before it is weighed.
template <class Memory>
__device__ inline void weigh_classes(const Upsampling& job, const ContestedCell& cell,
                                     const CellCorners& corners, float across, const Memory& memory,
                                     ColumnContest& contest) {
  for (int word = 0; 32 * word < job.classes; ++word) {
    unsigned waiting = cell.contenders[word];
    if (waiting == 0) continue;
    int label = 0;
    float values[4];
    const auto load_first_waiting = [&] {
      label = 32 * word + __ffs(static_cast<int>(waiting)) - 1;
      for (int i = 0; i < 4; ++i) values[i] = memory.logit(job, label, corners.at[i]);
    };
    load_first_waiting();
    while (waiting != 0) {
      const int challenger = label;
      const float upper = blend(values[0], values[1], across);
      const float lower = blend(values[2], values[3], across);
      waiting &= waiting - 1;
      if (waiting != 0) load_first_waiting();
      contest.challenge(challenger, upper, lower);
    }
  }
}

template <class Memory>
__device__ inline void settle_column(const Upsampling& job, const Tile& tile,
                                     const ContestedCell& cell, int column, Memory& memory) {
  const int bottom = memory.rows.start_of_cell[cell.y + 1];
  int top = memory.rows.start_of_cell[cell.y];
  for (; top < bottom && cell.is_tame; top += kRowsAtOnce) {
    ColumnContest contest{};
    for (int i = 0; i < kRowsAtOnce; ++i) {
      contest.down[i] = memory.rows.weight_of_pixel[min(top + i, kTileHeight - 1)];
      contest.best[i] = -2 * kTameLimit;
    }
    weigh_classes(job, cell, corners_of<Memory>(job, tile, cell),
                  memory.columns.weight_of_pixel[column], memory, contest);
    for (int i = 0; i < kRowsAtOnce; ++i) {
      if (top + i < bottom) {
        memory.labels.row(top + i)[column] = static_cast<unsigned char>(contest.winners[i]);
      }
    }
  }
  for (; top < bottom; ++top) {
    memory.labels.row(top)[column] = static_cast<unsigned char>(winner_at(
        job, grid_tap(tile.x.start + column, job.x), grid_tap(tile.y.start + top, job.y)));
  }
}

template <class Memory>
__device__ inline void settle_cells(const Upsampling& job, const Tile& tile, int thread,
                                    Memory& memory) {
  const int widest = widest_cell(job.x);
  JX_ROLLED
  for (int item = thread; item < memory.contested_count * widest; item += kBlockThreads) {
    const int index = small_quotient(item, widest);
    const ContestedCell& cell = memory.contested[index];
    const int column = memory.columns.start_of_cell[cell.x] + item - index * widest;
    if (column < memory.columns.start_of_cell[cell.x + 1]) {
      settle_column(job, tile, cell, column, memory);
    }
  }
}

/// The job must suit `Memory`, and `mask` be aligned to 16 bytes. The bounds hold it to 64
/// registers.
template <class Memory, class Label>
__global__ void __launch_bounds__(kBlockThreads, 4)
    upsample_argmax_pruned(Upsampling job, Label* __restrict__ mask) {
  __shared__ Memory memory;
  const Tile tile{tile_side(blockIdx.x, kTileWidth, job.x),
                  tile_side(blockIdx.y, kTileHeight, job.y)};
  each_thread([&](int thread) {
    judge_corners(job, tile, thread, memory);
    const int idle = kBlockThreads - 1 - thread;  // the last threads seldom have a corner
    if (idle < kTileWidth) memory.columns.enter(idle, tile.x, job.x);
    if (idle < kTileHeight) memory.rows.enter(idle, tile.y, job.y);
    if (thread == 0) memory.contested_count = 0;
  });
  each_thread([&](int thread) {
    list_contested_cells(tile, thread, memory);
    paint_cells(tile, kBlockThreads - 1 - thread, memory);
  });
  if (memory.contested_count != 0) {
    each_thread([&](int thread) { sift_cells(job, tile, thread, memory); });
    each_thread([&](int thread) { settle_cells(job, tile, thread, memory); });
  }
  each_thread([&](int thread) { store_tile(tile, job.x.pixels, thread, memory.labels, mask); });
}

}  // namespace jx
