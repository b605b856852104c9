#include "gpu/strategies/shapes.hpp"

namespace jx {

// Zero-copy: the kernel writes page-locked host memory, as jetson-utils' images do.
std::unique_ptr<Strategy> make_mapped(std::size_t bytes) {
  Buffer memory = pinned_memory(bytes, cudaHostAllocMapped);
  void* address = device_address(memory);
  return std::make_unique<Shared>(std::move(memory), address);
}

}  // namespace jx
