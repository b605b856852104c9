#include "gpu/strategies/shapes.hpp"

namespace jx {

// The kernel writes plain malloc memory, which needs pageableMemoryAccess.
std::unique_ptr<Strategy> make_system(std::size_t bytes) {
  return std::make_unique<Shared>(pageable_memory(bytes));
}

}  // namespace jx
