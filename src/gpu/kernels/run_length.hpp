#pragma once

#include <cuda_runtime_api.h>

#include "gpu/kernels/run_length_job.hpp"

namespace jx {

/// Codes a mask as workload/run_length_layout.hpp describes. Does not block.
cudaError_t launch_run_length(const RunLengthJob& job, cudaStream_t stream);

}  // namespace jx
