#include "gpu/strategies/shapes.hpp"

namespace jx {

// Managed memory with no hints. Where concurrentManagedAccess is 0, the stream's sync lets the CPU
// in only because no other stream has work.
std::unique_ptr<Strategy> make_managed(std::size_t bytes) {
  return std::make_unique<Shared>(managed_memory(bytes));
}

}  // namespace jx
