#include "gpu/strategies/shapes.hpp"

namespace jx {

// Zero-copy into memory that the program allocated itself and then page-locked.
std::unique_ptr<Strategy> make_registered(std::size_t bytes) {
  Buffer memory = registered_memory(bytes);
  void* address = device_address(memory);
  return std::make_unique<Shared>(std::move(memory), address);
}

}  // namespace jx
