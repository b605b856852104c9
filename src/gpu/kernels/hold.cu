#include "gpu/kernels/hold.hpp"

#include "gpu/kernels/launch.cuh"
#include "gpu/kernels/spin.cuh"

namespace jx {

__global__ void hold_stream(const volatile unsigned* flag, unsigned ticket, long long longest_ns) {
  if (threadIdx.x == 0) spin_until(gpu_time_ns() + longest_ns, [&] { return *flag == ticket; });
}

cudaError_t launch_hold(const unsigned* flag, unsigned ticket, long long longest_ns,
                        cudaStream_t stream) {
  return launch(hold_stream, dim3(1), stream, flag, ticket, longest_ns);
}

}  // namespace jx
