#pragma once

#include "gpu/kernels/launch.cuh"
#include "gpu/kernels/spin.cuh"

// Kernels that take a set time, under names that a report can tell apart.

__global__ void network(long long ns) {
  jx::spin_until(jx::gpu_time_ns() + ns);
}

__global__ void bystander(long long ns) {
  jx::spin_until(jx::gpu_time_ns() + ns);
}

__global__ void scribbler(char* target) {
  if (threadIdx.x == 0) target[64] = 1;
}

inline void run_network(long long us, cudaStream_t stream, unsigned blocks = 1) {
  jx::launch(network, dim3(blocks), stream, 1000 * us);
}

inline void run_bystander(long long us, cudaStream_t stream) {
  jx::launch(bystander, dim3(1), stream, 1000 * us);
}

inline void run_scribbler(char* target, cudaStream_t stream) {
  jx::launch(scribbler, dim3(1), stream, target);
}

inline unsigned blocks_to_fill_gpu(unsigned times_over) {
  int processors = 0;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  return times_over * static_cast<unsigned>(processors) * 2048 / jx::kBlockThreads;
}

/// Loading a kernel can wait for the whole device.
inline void load_kernels(char* on_gpu) {
  run_network(0, nullptr);
  run_bystander(0, nullptr);
  run_scribbler(on_gpu, nullptr);
  cudaDeviceSynchronize();
}
