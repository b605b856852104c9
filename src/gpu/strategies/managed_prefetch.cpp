#include "gpu/cuda/compat.hpp"
#include "gpu/cuda/device.hpp"
#include "gpu/strategies/shapes.hpp"

namespace jx {
namespace {

// Managed memory migrated in one piece each way, instead of a page fault at a time.
class ManagedPrefetch : public Shared {
 public:
  using Shared::Shared;

  void before_kernel(cudaStream_t stream) override {
    JX_CUDA(prefetch_async(memory().data(), memory().bytes(), device_, stream));
  }

  void transfer(cudaStream_t stream, std::size_t bytes) override {
    JX_CUDA(prefetch_async(memory().data(), bytes, cudaCpuDeviceId, stream));
  }

 private:
  int device_ = current_device();
};

}  // namespace

std::unique_ptr<Strategy> make_managed_prefetch(std::size_t bytes) {
  return std::make_unique<ManagedPrefetch>(managed_memory(bytes));
}

}  // namespace jx
