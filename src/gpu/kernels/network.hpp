#pragma once

#include <cuda_runtime_api.h>

#include "gpu/kernels/extent.hpp"

namespace jx {

// Preprocessing and the layers of the stand-in network. Features are planes of floats. No
// launcher here blocks.

/// Interleaved RGB bytes to three planes from 0 to 1.
cudaError_t launch_normalise(const unsigned char* rgb, float* planes, Extent frame,
                             cudaStream_t stream);

/// A strided box filter over three planes.
cudaError_t launch_pool(const float* planes, Extent frame, float* pooled, Extent grid,
                        cudaStream_t stream);

/// A 1x1 convolution from three planes to `channels`.
cudaError_t launch_stem(const float* pooled, const float* weights, float* features, int channels,
                        Extent grid, cudaStream_t stream);

/// A 3x3 convolution and a hard tanh. `channels` is a multiple of 8.
cudaError_t launch_convolution(const float* in, const float* weights, float* out, int channels,
                               Extent grid, cudaStream_t stream);

/// Class c's score goes to plane (c + rotation) % classes.
cudaError_t launch_head(const float* detail, Extent grid, const float* context, Extent context_grid,
                        const float* weights, float* logits, int classes, int rotation,
                        cudaStream_t stream);

}  // namespace jx
