#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <string>

namespace jx {

/// A C++ symbol as it is written in source. Any other name is returned as it is.
inline std::string demangled(const std::string& symbol) {
  if (symbol.compare(0, 2, "_Z") != 0) return symbol;
  char* plain = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
  std::string name = plain != nullptr ? plain : symbol;
  std::free(plain);
  return name;
}

/// A function's name as a report shows it: with no return type, template arguments or parameters,
/// and for one of the driver's, with no version.
std::string short_name(const std::string& symbol);

}  // namespace jx
