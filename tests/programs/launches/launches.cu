// Each way to declare a kernel, launched once and raced with. A test finds the launch by its
// comment. With any argument, they are launched in a loop, and have nothing to do.

#include <cuda_runtime.h>

#include <cstdio>

#include "gpu/kernels/spin.cuh"

__device__ void add_one_later(int* value) {
  if (value == nullptr) return;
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

void launch_in_a_loop(int* nothing) {
  for (int frame = 0; frame < 60; ++frame) {
    for (int i = 0; i < 100; ++i) {
      increment<<<1, 32>>>(nothing);
      increment_static<<<1, 32>>>(nothing);
      increment_c<<<1, 32>>>(nothing);
      increment_template<int, 32><<<1, 32>>>(nothing);
      increment_hidden<<<1, 32>>>(nothing);
      kernels::increment_named<<<1, 32>>>(nothing);
    }
    cudaDeviceSynchronize();
  }
}

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    launch_in_a_loop(nullptr);
    return 0;
  }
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
