#pragma once

#include <cuda_runtime_api.h>

namespace jx {

/// Holds the stream for this long, so that work can be queued behind it. Does not block.
cudaError_t launch_gate(long long ns, cudaStream_t stream);

}  // namespace jx
