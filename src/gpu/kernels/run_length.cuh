#pragma once

#include "core/workload/run_length_layout.hpp"
#include "gpu/kernels/run_length_job.hpp"
#include "gpu/kernels/thread.cuh"

namespace jx {

// Two kernels code a mask as workload/run_length_layout.hpp describes. The first counts each
// block's runs, so that in the second each block knows where its own go. No block waits for
// another.

constexpr int kThreadsInGroup = 16;

struct ChunkMemory {
  int runs_of_thread[kBlockThreads];
  int runs_of_group[kBlockThreads / kThreadsInGroup];
  unsigned short starts[kChunkPixels + 1];  ///< Each run's start, and then the chunk's end.
  int runs;
};

/// Bit i is set if a run starts at pixel `first` + i, for 16 pixels.
__device__ inline unsigned run_starts(const RunLengthJob& job, int first) {
  if (first >= job.pixels) return 0;
  const Quad quad = *reinterpret_cast<const Quad*>(job.mask + first);
  unsigned before = first % kLongestRun == 0 ? ~0U : job.mask[first - 1];
  unsigned starts = 0;
  for (int i = 0; i < kQuadBytes; ++i) {
    const unsigned label = quad.words[i / 4] >> (8 * (i % 4)) & 0xffU;
    starts |= (label != before ? 1U : 0U) << i;
    before = label;
  }
  return starts & ((1U << min(+kQuadBytes, job.pixels - first)) - 1);
}

__device__ inline int chunk_start(const RunLengthJob& job, int chunk) {
  return (static_cast<int>(blockIdx.x) * job.chunks_per_block + chunk) * kChunkPixels;
}

__global__ void count_runs(RunLengthJob job) {
  __shared__ int total;
  each_thread([&](int thread) {
    if (thread == 0) total = 0;
  });
  each_thread([&](int thread) {
    int runs = 0;
    for (int chunk = 0; chunk < job.chunks_per_block; ++chunk) {
      runs += __popc(run_starts(job, chunk_start(job, chunk) + thread * kQuadBytes));
    }
    if (runs != 0) atomicAdd(&total, runs);
  });
  each_thread([&](int thread) {
    if (thread == 0) job.runs_of_block[blockIdx.x] = total;
  });
}

__device__ inline int sum_of(const int* counts, int begin, int end) {
  int sum = 0;
  for (int i = begin; i < end; ++i) sum += counts[i];
  return sum;
}

/// Fills in `starts` and `runs`.
__device__ inline void list_runs(const RunLengthJob& job, int first, ChunkMemory& memory) {
  each_thread([&](int thread) {
    memory.runs_of_thread[thread] = __popc(run_starts(job, first + thread * kQuadBytes));
  });
  each_thread([&](int group) {
    if (group >= kBlockThreads / kThreadsInGroup) return;
    memory.runs_of_group[group] =
        sum_of(memory.runs_of_thread, group * kThreadsInGroup, (group + 1) * kThreadsInGroup);
  });
  each_thread([&](int thread) {
    const bool is_last = thread == kBlockThreads - 1;
    if (memory.runs_of_thread[thread] == 0 && !is_last) return;
    const int group = thread / kThreadsInGroup;
    int run = sum_of(memory.runs_of_group, 0, group) +
              sum_of(memory.runs_of_thread, group * kThreadsInGroup, thread);
    const int offset = thread * kQuadBytes;
    for (unsigned bits = run_starts(job, first + offset); bits != 0; bits &= bits - 1) {
      memory.starts[run++] =
          static_cast<unsigned short>(offset + __ffs(static_cast<int>(bits)) - 1);
    }
    if (!is_last) return;
    memory.starts[run] = static_cast<unsigned short>(min(+kChunkPixels, job.pixels - first));
    memory.runs = run;
  });
}

/// Returns the number of runs written.
__device__ inline int write_chunk(const RunLengthJob& job, int first, ChunkMemory& memory,
                                  unsigned short* pairs) {
  list_runs(job, first, memory);
  const int runs = memory.runs;
  each_thread([&](int thread) {
    for (int run = thread; run < runs; run += kBlockThreads) {
      const int start = memory.starts[run];
      pairs[run] = static_cast<unsigned short>((memory.starts[run + 1] - start - 1) |
                                               job.mask[first + start] << 8);
    }
  });
  return runs;
}

__device__ inline void copy_chunk(const RunLengthJob& job, int first, unsigned char* body) {
  each_thread([&](int thread) {
    const int at = first + thread * kQuadBytes;
    if (at >= job.pixels) return;
    *reinterpret_cast<Quad*>(body + at) = *reinterpret_cast<const Quad*>(job.mask + at);
  });
}

__global__ void write_runs(RunLengthJob job) {
  __shared__ ChunkMemory memory;
  __shared__ int runs_before;
  __shared__ int runs_in_all;
  each_thread([&](int thread) {
    if (thread == 0) runs_before = runs_in_all = 0;
  });
  each_thread([&](int thread) {
    int before = 0;
    int all = 0;
    for (int block = thread; block < job.blocks; block += kBlockThreads) {
      before += block < static_cast<int>(blockIdx.x) ? job.runs_of_block[block] : 0;
      all += job.runs_of_block[block];
    }
    atomicAdd(&runs_before, before);
    atomicAdd(&runs_in_all, all);
  });
  const bool is_smaller = 2 * runs_in_all < job.pixels;
  if (thread_number() == 0) *reinterpret_cast<int*>(job.coded) = is_smaller ? runs_in_all : 0;
  unsigned char* body = job.coded + kRunHeaderBytes;
  unsigned short* pairs = reinterpret_cast<unsigned short*>(body) + (is_smaller ? runs_before : 0);
  for (int chunk = 0; chunk < job.chunks_per_block && chunk_start(job, chunk) < job.pixels;
       ++chunk) {
    if (is_smaller) {
      pairs += write_chunk(job, chunk_start(job, chunk), memory, pairs);
    } else {
      copy_chunk(job, chunk_start(job, chunk), body);
    }
  }
}

}  // namespace jx
