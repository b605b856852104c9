#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace jx {

/// The blocks round a line, in its own function. A block's first line is in it.
struct BlocksRound {
  std::array<std::uint32_t, 2> loops = {};  ///< Where the two innermost begin, or 0.
  bool is_conditional = false;              ///< It is under an `if`, inside the innermost loop.
};

/// Lines count from 1. This goes by indentation, in C++ as in Python.
BlocksRound blocks_round(const std::vector<std::string>& source, std::uint32_t line,
                         bool is_python);

}  // namespace jx
