#pragma once

#include <cuda_runtime_api.h>

#include "kernels/extent.hpp"

namespace jx {

/// Bilinear upsampling with aligned corners and argmax, in one kernel that never stores the
/// upsampled logits. `mask` must be aligned to 4 bytes. Does not block.
cudaError_t launch_upsample_argmax(const float* logits, Extent grid, int classes,
                                   unsigned char* mask, Extent frame, cudaStream_t stream);

}  // namespace jx
