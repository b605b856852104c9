#include "gate.hpp"

#include "gpu/kernels/launch.cuh"
#include "gpu/kernels/spin.cuh"

namespace jx {
namespace {

__global__ void gate(long long ns) {
  spin_until(gpu_time_ns() + ns);
}

}  // namespace

cudaError_t launch_gate(long long ns, cudaStream_t stream) {
  return launch(gate, dim3(1), stream, ns);
}

}  // namespace jx
