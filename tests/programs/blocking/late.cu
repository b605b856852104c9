// A module of its own, which the driver loads at its first launch.

#include <cuda_runtime.h>

__global__ void late_loaded(int /*us*/) {}

void launch_late(cudaStream_t stream) {
  late_loaded<<<1, 1, 0, stream>>>(0);  // load
}
