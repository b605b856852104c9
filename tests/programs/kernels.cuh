#pragma once

#include <cuda_runtime.h>

#include "gpu/kernels/spin.cuh"

// Kernels that take a set time, under names that a report can tell apart.

constexpr unsigned kThreads = 256;

template <int Layer = 0>
__global__ void network(int us) {
  jx::spin_until(jx::gpu_time_ns() + 1000LL * us);
}

__global__ void bystander(int us) {
  jx::spin_until(jx::gpu_time_ns() + 1000LL * us);
}

static __global__ void scribbler(char* target) {
  if (threadIdx.x == 0) target[64] = 1;
}

inline unsigned blocks_to_fill_gpu(unsigned times_over) {
  int processors = 0;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  return times_over * static_cast<unsigned>(processors) * 2048 / kThreads;
}

/// Loading a kernel can wait for the whole device.
inline void load_kernels(char* on_gpu) {
  network<<<1, kThreads>>>(0);
  bystander<<<1, kThreads>>>(0);
  scribbler<<<1, kThreads>>>(on_gpu);
  cudaDeviceSynchronize();
}
