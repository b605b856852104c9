#pragma once

#include <cuda_runtime_api.h>

namespace jx {

/// Holds the stream until the CPU stores `ticket` in the mapped `flag`, or for `longest_ns`. Does
/// not block.
cudaError_t launch_hold(const unsigned* flag, unsigned ticket, long long longest_ns,
                        cudaStream_t stream);

}  // namespace jx
