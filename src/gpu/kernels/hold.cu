#include "gpu/kernels/hold.hpp"

#include "gpu/kernels/hold.cuh"
#include "gpu/kernels/launch.cuh"

namespace jx {

cudaError_t launch_hold(const unsigned* flag, unsigned ticket, long long longest_ns,
                        cudaStream_t stream) {
  return launch(hold_stream, dim3(1), stream, flag, ticket, longest_ns);
}

}  // namespace jx
