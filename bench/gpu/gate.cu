#include "gate.hpp"

#include "kernels/launch.cuh"
#include "kernels/spin.cuh"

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
