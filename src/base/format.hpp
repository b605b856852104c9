#pragma once

#include <fmt/core.h>

#include <string>

namespace jx {

/// fmt's engine is compiled once, behind this function. That keeps the program free of a shared
/// libfmt without compiling the header-only library into every file.
std::string format_packed(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string strf(fmt::string_view pattern, const Args&... arguments) {
  return format_packed(pattern, fmt::make_format_args(arguments...));
}

}  // namespace jx
