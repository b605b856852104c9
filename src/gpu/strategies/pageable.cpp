#include "gpu/strategies/shapes.hpp"

namespace jx {

// A copy into malloc memory, as PyTorch's .cpu() makes. The driver stages it through a pinned
// buffer of its own, and the call blocks even in its Async form.
std::unique_ptr<Strategy> make_pageable(std::size_t bytes) {
  return std::make_unique<Copied>(pageable_memory(bytes));
}

}  // namespace jx
