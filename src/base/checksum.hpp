#pragma once

#include <cstddef>
#include <cstdint>

namespace jx {

/// Reads every byte once, at the speed of memory, and depends on the bytes' order. It detects
/// accidents and is no defence against forgery.
std::uint64_t checksum(const void* data, std::size_t bytes);

}  // namespace jx
