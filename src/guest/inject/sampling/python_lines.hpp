#pragma once

#include <string_view>

namespace jx::inject {

/// The line of the instruction at byte `offset` of a code object, from its line table in the format
/// of Python 3.`minor`. One that has no line gets that of the one before. Any bytes are safe.
int line_in_table(int minor, std::string_view table, int first_line, long offset);

}  // namespace jx::inject
