#pragma once

#include <cuda_runtime_api.h>

#include "core/workload/element.hpp"
#include "gpu/kernels/extent.hpp"

namespace jx {

// These launchers take an engine's output as it lies. None of them blocks.

/// Writes a float plane for each channel.
cudaError_t launch_unpack_planes(const void* output, Element element, bool channels_last,
                                 Extent grid, int channels, float* planes, cudaStream_t stream);

/// Writes two planes, so that the argmax is 1 where the value is above the threshold.
cudaError_t launch_unpack_one_channel(const void* output, Element element, float threshold,
                                      Extent grid, float* planes, cudaStream_t stream);

/// Keeps each class's lowest byte. `Label` is unsigned char or long long, and `mask` must be
/// aligned to 16 bytes.
template <class Label>
cudaError_t launch_narrow_class_map(const void* output, Element element, Extent frame, Label* mask,
                                    cudaStream_t stream);

}  // namespace jx
