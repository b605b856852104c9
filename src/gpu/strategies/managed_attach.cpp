#include "gpu/strategies/shapes.hpp"

namespace jx {
namespace {

// Managed memory handed over by attachment, which a Jetson before Thor takes as a prefetch hint.
class ManagedAttach : public Shared {
 public:
  using Shared::Shared;

  // The last frame left the memory attached to the host. Where concurrentManagedAccess is 0, a
  // kernel that wrote it in that state would give undefined results and no error.
  void before_kernel(cudaStream_t stream) override {
    JX_CUDA(cudaStreamAttachMemAsync(stream, memory().data(), 0, cudaMemAttachGlobal));
  }

  // An attach always covers the whole allocation.
  void transfer(cudaStream_t stream, std::size_t /*bytes*/) override {
    JX_CUDA(cudaStreamAttachMemAsync(stream, memory().data(), 0, cudaMemAttachHost));
  }
};

}  // namespace

std::unique_ptr<Strategy> make_managed_attach(std::size_t bytes) {
  return std::make_unique<ManagedAttach>(managed_memory(bytes));
}

}  // namespace jx
