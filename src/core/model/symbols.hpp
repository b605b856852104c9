#pragma once

#include <string>

namespace jx {

/// A C++ symbol as it is written in source. Any other name is returned as it is.
std::string demangled(const std::string& symbol);

/// A function's name as a report shows it: with no return type, template arguments or parameters,
/// and for one of the driver's, with no version.
std::string short_name(const std::string& symbol);

}  // namespace jx
