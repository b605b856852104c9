#pragma once

namespace jx {

__device__ inline long long gpu_time_ns() {
  long long ns = 0;
#ifdef __CUDA_ARCH__
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
#endif
  return ns;
}

/// Should the timer stand still, the cycle count ends the wait: no GPU runs at 4 GHz.
template <class Done>
__device__ inline void spin_until(long long deadline_ns, Done is_done) {
  const long long last_cycle = clock64() + 4 * (deadline_ns - gpu_time_ns());
  while (!is_done() && gpu_time_ns() < deadline_ns && clock64() < last_cycle) {
  }
}

__device__ inline void spin_until(long long deadline_ns) {
  spin_until(deadline_ns, [] { return false; });
}

}  // namespace jx
