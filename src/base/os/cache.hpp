#pragma once

#include <cstddef>

namespace jx {

/// Drops this memory from every CPU cache, on x86-64 and aarch64.
void evict_from_cpu_caches(const void* data, std::size_t bytes);

}  // namespace jx
