#pragma once

#include <cstdint>

namespace jx {

/// Adds a word to a hash. It runs many times for each launch, so it is a single multiplication.
inline std::uint64_t hash_with(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
  return hash ^ hash >> 32U;
}

}  // namespace jx
