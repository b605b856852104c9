#pragma once

// What nvcc builds in, declared so that clang-tidy can read the kernels as plain C++.

#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include <algorithm>
#include <cmath>

using std::isnan;
using std::max;
using std::min;

float __fmul_rn(float a, float b);
float __fmaf_rn(float a, float b, float c);
long long clock64();

template <class T>
T surf2Dread(cudaSurfaceObject_t surface, int x, int y);
template <class T>
void surf2Dwrite(T value, cudaSurfaceObject_t surface, int x, int y);
