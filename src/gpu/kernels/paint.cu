#include "gpu/kernels/paint.hpp"

#include "gpu/kernels/launch.cuh"
#include "gpu/kernels/paint.cuh"

namespace jx {

cudaError_t launch_paint(const PaintJob& job, cudaStream_t stream) {
  int device = 0;
  int processors = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  // A block for every other multiprocessor, and two on a Nano, which has one.
  const int blocks = processors < 4 ? 2 : processors / 2;
  return launch(paint, dim3(static_cast<unsigned>(blocks)), stream, job);
}

}  // namespace jx
