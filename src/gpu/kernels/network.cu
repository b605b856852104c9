#include "gpu/kernels/network.hpp"

#include "gpu/kernels/launch.cuh"
#include "gpu/kernels/network.cuh"

namespace jx {

cudaError_t launch_normalise(const unsigned char* rgb, float* planes, Extent frame,
                             cudaStream_t stream) {
  return launch(normalise, blocks_for(pixels_in(frame)), stream, rgb, planes, frame);
}

cudaError_t launch_pool(const float* planes, Extent frame, float* pooled, Extent grid,
                        cudaStream_t stream) {
  return launch(pool, blocks_for(pixels_in(grid), kColours), stream, planes, frame, pooled, grid);
}

cudaError_t launch_stem(const float* pooled, const float* weights, float* features, int channels,
                        Extent grid, cudaStream_t stream) {
  return launch(stem, blocks_for(pixels_in(grid), channels), stream, pooled, weights, features,
                grid);
}

cudaError_t launch_convolution(const float* in, const float* weights, float* out, int channels,
                               Extent grid, cudaStream_t stream) {
  return launch(convolution, blocks_for(pixels_in(grid), channels / kChannelGroup), stream, in,
                weights, out, channels, grid);
}

cudaError_t launch_head(const float* detail, Extent grid, const float* context, Extent context_grid,
                        const float* weights, float* logits, int classes, int rotation,
                        cudaStream_t stream) {
  return launch(head, blocks_for(pixels_in(grid), classes), stream, detail, grid, context,
                context_grid, weights, logits, rotation);
}

}  // namespace jx
