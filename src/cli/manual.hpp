#pragma once

#include "cli/command.hpp"

namespace jx {

// Both are made from the table of commands when the program is built, so neither can fall behind.

/// In roff, for section 1.
std::string man_page(const Command& program, const std::string& version);

std::string bash_completion(const Command& program);

}  // namespace jx
