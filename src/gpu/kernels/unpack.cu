#include "gpu/kernels/unpack.hpp"

#include "gpu/kernels/launch.cuh"
#include "gpu/kernels/unpack.cuh"

namespace jx {

cudaError_t launch_unpack_planes(const void* output, Element element, bool channels_last,
                                 Extent grid, int channels, float* planes, cudaStream_t stream) {
  return launch(unpack_planes, blocks_for(pixels_in(grid), channels), stream, output, element,
                channels_last, grid, planes);
}

cudaError_t launch_unpack_one_channel(const void* output, Element element, float threshold,
                                      Extent grid, float* planes, cudaStream_t stream) {
  return launch(unpack_one_channel, blocks_for(pixels_in(grid)), stream, output, element, threshold,
                grid, planes);
}

template <class Label>
cudaError_t launch_narrow_class_map(const void* output, Element element, Extent frame, Label* mask,
                                    cudaStream_t stream) {
  const std::size_t quads = (pixels_in(frame) * sizeof(Label) + kQuadBytes - 1) / kQuadBytes;
  return launch(narrow_class_map<Label>, blocks_for(quads), stream, output, element,
                static_cast<int>(pixels_in(frame)), mask);
}

template cudaError_t launch_narrow_class_map(const void*, Element, Extent, unsigned char*,
                                             cudaStream_t);
template cudaError_t launch_narrow_class_map(const void*, Element, Extent, long long*,
                                             cudaStream_t);

}  // namespace jx
