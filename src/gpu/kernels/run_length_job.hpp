#pragma once

#include "gpu/kernels/extent.hpp"

namespace jx {

/// What a block codes at a time: 16 pixels for each thread.
constexpr int kChunkPixels = 16 * kBlockThreads;

/// Each block adds up the counts of all, so a large mask gets longer blocks instead of more.
constexpr int kMaxRunBlocks = 1024;

/// `mask` and the body of `coded` are aligned to 16 bytes, and have room for a multiple of 16.
struct RunLengthJob {
  const unsigned char* mask;
  int pixels;
  int* runs_of_block;  ///< Device memory with room for kMaxRunBlocks.
  unsigned char* coded;
  int blocks;
  int chunks_per_block;
};

#ifndef __CUDACC_RTC__

inline RunLengthJob make_run_length_job(const unsigned char* mask, int pixels, int* runs_of_block,
                                        unsigned char* coded, int most_blocks = kMaxRunBlocks) {
  const int chunks = (pixels + kChunkPixels - 1) / kChunkPixels;
  const int each = (chunks + most_blocks - 1) / most_blocks;
  return {mask, pixels, runs_of_block, coded, (chunks + each - 1) / each, each};
}

#endif

}  // namespace jx
