// Each way to declare a kernel, launched once and raced with. A test finds the launch by its
// comment.

#include <cuda_runtime.h>

#include <cstdio>

#include "gpu/kernels/spin.cuh"

__device__ void add_one_later(int* value) {
  jx::spin_until(jx::gpu_time_ns() + 2000000);
  if (threadIdx.x == 0) ++*value;
}

__global__ void increment(int* value) {
  add_one_later(value);
}

static __global__ void increment_static(int* value) {
  add_one_later(value);
}

extern "C" __global__ void increment_c(int* value) {
  add_one_later(value);
}

template <class Value, int Threads>
__global__ void increment_template(Value* value) {
  add_one_later(value);
}

namespace {
template <class Value>
__global__ void increment_hidden(Value* value) {
  add_one_later(value);
}
}  // namespace

namespace kernels {
__global__ void increment_named(int* value) {
  add_one_later(value);
}
}  // namespace kernels

int total = 0;

/// The user's own function has its kernel's name.
__attribute__((noinline)) void increment_named(int* value) {
  kernels::increment_named<<<1, 32>>>(value);  // named
  total += *value;
  cudaDeviceSynchronize();
}

template <class Value>
__attribute__((noinline)) void run_templates(Value* value) {
  increment_template<Value, 32><<<1, 32>>>(value);  // template
  total += *value;
  cudaDeviceSynchronize();
  increment_hidden<<<1, 32>>>(value);  // hidden
  total += *value;
  cudaDeviceSynchronize();
}

int main() {
  int* value = nullptr;
  cudaHostAlloc(&value, 4096, cudaHostAllocMapped);
  *value = 0;
  increment<<<1, 32>>>(value);  // plain
  total += *value;
  cudaDeviceSynchronize();
  increment_static<<<1, 32>>>(value);  // static
  total += *value;
  cudaDeviceSynchronize();
  [&] {
    increment_c<<<1, 32>>>(value);  // lambda
    total += *value;
    cudaDeviceSynchronize();
  }();
  increment_named(value);
  run_templates(value);
  std::printf("%d\n", total);
}
