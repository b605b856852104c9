#pragma once

#include <cuda_runtime_api.h>

#include "gpu/kernels/paint_job.hpp"

namespace jx {

/// The one kernel behind every launch in a scenario. It takes up little of the GPU, so that several
/// can run at once. Does not block.
cudaError_t launch_paint(const PaintJob& job, cudaStream_t stream);

}  // namespace jx
