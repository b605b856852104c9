#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace jx {

/// Where the two innermost loops round a line begin, in its own function, or 0. A loop's first line
/// is in it. Lines count from 1. This goes by indentation, in C++ as in Python.
std::array<std::uint32_t, 2> loops_round(const std::vector<std::string>& source, std::uint32_t line,
                                         bool is_python);

}  // namespace jx
