#include "gpu/cuda_link.hpp"

#include "core/workload/pattern.hpp"
#include "gpu/kernels/bytes.hpp"

namespace jx {

CudaLink::CudaLink(std::unique_ptr<Strategy> strategy, Crossing crossing, std::size_t bytes)
    : strategy_(std::move(strategy)),
      crossing_(crossing),
      copies_(is_copy(crossing)),
      bytes_(bytes),
      device_(copies_ ? Buffer() : device_memory(bytes)),
      differs_(device_memory(sizeof(int))) {}

CudaLink::~CudaLink() {
  cudaStreamSynchronize(stream_.get());  // after an error, a kernel may still hold the buffers
}

void CudaLink::fill_device(std::uint32_t seed) {
  JX_CUDA(launch_fill_pattern(device_data(), bytes_, seed, kPatternStep, stream_.get()));
  stream_.synchronize();
}

bool CudaLink::device_holds(std::uint32_t seed) {
  JX_CUDA(cudaMemsetAsync(differs_.data(), 0, differs_.bytes(), stream_.get()));
  JX_CUDA(launch_check_pattern(device_data(), bytes_, seed, kPatternStep, differs_.as<int>(),
                               stream_.get()));
  return download<int>(differs_, stream_.get())[0] == 0;
}

void CudaLink::to_host() {
  if (!copies_) {
    strategy_->before_kernel(stream_.get());
    JX_CUDA(launch_copy(device_data(), strategy_->gpu_address(), bytes_, stream_.get()));
  }
  strategy_->transfer(stream_.get(), bytes_);
  strategy_->wait(stream_.get());
}

void CudaLink::reclaim() {
  if (crossing_ != Crossing::Handover) return;
  strategy_->transfer(stream_.get(), bytes_);
  strategy_->wait(stream_.get());
}

void CudaLink::to_device() {
  if (copies_) {
    JX_CUDA(
        cudaMemcpyAsync(device_data(), host_data(), bytes_, cudaMemcpyHostToDevice, stream_.get()));
  } else {
    strategy_->before_kernel(stream_.get());
    JX_CUDA(launch_copy(strategy_->gpu_address(), device_data(), bytes_, stream_.get()));
  }
  strategy_->wait(stream_.get());
}

}  // namespace jx
