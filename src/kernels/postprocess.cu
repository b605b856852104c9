#include "kernels/postprocess.hpp"

#include "kernels/launch.cuh"
#include "kernels/postprocess.cuh"

namespace jx {
namespace {

float aligned_corner_scale(int cells, int pixels) {
  return pixels > 1 ? static_cast<float>(cells - 1) / static_cast<float>(pixels - 1) : 0;
}

}  // namespace

cudaError_t launch_upsample_argmax(const float* logits, Extent grid, int classes,
                                   unsigned char* mask, Extent frame, cudaStream_t stream) {
  const Scale scale{aligned_corner_scale(grid.width, frame.width),
                    aligned_corner_scale(grid.height, frame.height)};
  const std::size_t threads = (pixels_in(frame) + kPixelsPerThread - 1) / kPixelsPerThread;
  return launch(upsample_argmax, blocks_for(threads), stream, logits, grid, classes, scale, mask,
                frame);
}

}  // namespace jx
