#include "gpu/kernels/run_length.hpp"

#include "gpu/kernels/launch.cuh"
#include "gpu/kernels/run_length.cuh"

namespace jx {

cudaError_t launch_run_length(const RunLengthJob& job, cudaStream_t stream) {
  const dim3 blocks(static_cast<unsigned>(job.blocks));
  const cudaError_t code = launch(count_runs, blocks, stream, job);
  return code != cudaSuccess ? code : launch(write_runs, blocks, stream, job);
}

}  // namespace jx
