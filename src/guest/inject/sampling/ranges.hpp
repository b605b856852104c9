#pragma once

#include <cstdint>
#include <string_view>

namespace jx::inject {

// The program's named ranges. These run on its threads, and record nothing before its first CUDA
// call or in a fork.

/// Each thread has a stack of ranges for each domain, which is any address that names it.
void push_range(const void* domain, std::string_view name);
void pop_range(const void* domain);

/// Any thread may end such a range, by the number that its start gave.
std::uint64_t start_range(std::string_view name);
void end_range(std::uint64_t id);

/// A copy that is never freed, and the same for the same text. Null once there are too many.
const char* lasting_copy(std::string_view text);

}  // namespace jx::inject
