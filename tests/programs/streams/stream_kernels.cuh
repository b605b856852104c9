#pragma once

#include "programs/corpus.cuh"

// The ways in which kernels are told which bytes are theirs. tests/fake_cuda/kernels.cpp does the
// same on the CPU.

inline __device__ void add_one(int* output, const int* input, int count, int step = 1) {
  jx::spin_until(jx::gpu_time_ns() + 2000000);
  for (int i = static_cast<int>(threadIdx.x) * step; i < count;
       i += static_cast<int>(kThreads) * step)
    output[i] = input[i] + 1;
}

__global__ void convert_chunk(int* output, const int* input, int offset, int count) {
  add_one(output + offset, input + offset, count);
}

__global__ void convert_slot(int* output, const int* slots, int slot, int count) {
  add_one(output, slots + static_cast<std::ptrdiff_t>(slot) * count, count);
}

__global__ void convert_range(int* first, int* last) {
  add_one(first, first, static_cast<int>(last - first));
}

__global__ void convert_channel(int* pairs, int channel, int count) {
  add_one(pairs + channel, pairs + channel, count - 1, 2);
}

__global__ void convert_at(int* data, const int* offset, int count) {
  add_one(data + *offset, data + *offset, count);
}

struct Job {
  int count;
  const int* input;
  int* unused;
  int* output;
};

__global__ void convert_job(Job job) {
  add_one(job.output, job.input, job.count);
}

__global__ void count_atomically(int* bins, int count) {
  for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(kThreads))
    atomicAdd(&bins[i], 1);
}

__device__ volatile int flag;

__global__ void raise_flag(int to) {
  flag = to;
}

/// Gives up after ten seconds.
__global__ void await_flag(int value) {
  const auto end = jx::gpu_time_ns() + 10000000000LL;
  while (flag < value && jx::gpu_time_ns() < end) {
  }
}
