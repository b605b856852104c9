#include "gpu/strategies/shapes.hpp"

namespace jx {

// A copy straight into page-locked memory. A Nano or TX2 reads that memory uncached.
std::unique_ptr<Strategy> make_pinned(std::size_t bytes) {
  return std::make_unique<Copied>(pinned_memory(bytes));
}

}  // namespace jx
