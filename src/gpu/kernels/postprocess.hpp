#pragma once

#include <cuda_runtime_api.h>

#include "gpu/kernels/upsampling.hpp"

namespace jx {

// These launchers turn logits into labels, and all give the same bits. `Label` is unsigned char or
// long long, and a mask must be aligned to 16 bytes. No launcher blocks.

/// Bilinear upsampling with aligned corners and argmax, in one kernel that never stores the
/// upsampled logits, and skips the classes that cannot win.
template <class Label>
cudaError_t launch_upsample_argmax(const Upsampling& job, Label* mask, cudaStream_t stream);

/// The plain kernel weighs every class at every pixel.
template <class Label>
cudaError_t launch_plain_upsample_argmax(const Upsampling& job, Label* mask, cudaStream_t stream);

/// Writes a plane of the frame's size for each class.
cudaError_t launch_upsample(const Upsampling& job, float* planes, cudaStream_t stream);

template <class Label>
cudaError_t launch_argmax(const float* planes, int classes, Extent frame, Label* mask,
                          cudaStream_t stream);

}  // namespace jx
