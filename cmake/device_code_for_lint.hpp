#pragma once

// What nvcc builds in, declared so that clang-tidy can read the kernels as plain C++.

#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include <algorithm>
#include <cmath>

#define __launch_bounds__(...)

using std::isnan;
using std::max;
using std::min;

/// scripts/plain_cpp.py puts this in place of <<<>>>.
void configure_launch(dim3 blocks, dim3 threads, size_t shared = 0, cudaStream_t stream = nullptr);

float __fmul_rn(float a, float b);
float __uint_as_float(unsigned bits);
float __fadd_rn(float a, float b);
float __fdividef(float a, float b);
float __ldg(const float* address);
int __ffs(int bits);
int __popc(unsigned bits);
int atomicAdd(int* address, int value);
float atomicAdd(float* address, float value);
int atomicCAS(int* address, int expected, int value);
unsigned atomicOr(unsigned* address, unsigned bits);
void __syncthreads();
long long clock64();

template <class T>
T surf2Dread(cudaSurfaceObject_t surface, int x, int y);
template <class T>
void surf2Dwrite(T value, cudaSurfaceObject_t surface, int x, int y);
