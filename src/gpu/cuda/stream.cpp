#include "gpu/cuda/stream.hpp"

namespace jx {

Stream::Stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  JX_CUDA(cudaStreamCreateWithFlags(&stream, flags));
  handle_.reset(stream);
}

void Stream::synchronize() const {
  JX_CUDA(cudaStreamSynchronize(get()));
}

Event::Event(unsigned flags) {
  cudaEvent_t event = nullptr;
  JX_CUDA(cudaEventCreateWithFlags(&event, flags));
  handle_.reset(event);
}

void Event::record(cudaStream_t stream) const {
  JX_CUDA(cudaEventRecord(get(), stream));
}

bool Event::has_happened() const {
  const cudaError_t code = cudaEventQuery(get());
  if (code != cudaErrorNotReady) check_cuda(code, "cudaEventQuery");
  return code == cudaSuccess;
}

double Event::us_since(const Event& earlier) const {
  float ms = 0;
  JX_CUDA(cudaEventElapsedTime(&ms, earlier.get(), get()));
  return 1e3 * static_cast<double>(ms);
}

}  // namespace jx
