#pragma once

#include "gpu/kernels/spin.cuh"

namespace jx {

__global__ void hold_stream(const volatile unsigned* flag, unsigned ticket, long long longest_ns) {
  if (threadIdx.x == 0) spin_until(gpu_time_ns() + longest_ns, [&] { return *flag == ticket; });
}

}  // namespace jx
