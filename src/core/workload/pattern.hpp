#pragma once

#include <cstddef>
#include <cstdint>

namespace jx {

// The data of a sweep: 32-bit word i is seed + i * kPatternStep, lowest byte first. No word repeats
// in 16 GiB, and with another seed every word is different.

constexpr std::uint32_t kPatternStep = 0x9e3779b1;

/// Writes every byte once, at the speed of memory.
void write_pattern(void* data, std::size_t bytes, std::uint32_t seed);

/// Reads every byte once, at the speed of memory.
bool holds_pattern(const void* data, std::size_t bytes, std::uint32_t seed);

}  // namespace jx
