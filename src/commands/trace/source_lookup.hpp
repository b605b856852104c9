#pragma once

#include <map>
#include <vector>

#include "core/model/recording.hpp"

namespace jx {

/// Without debug information, the file is empty. Without symbols, so is the function.
struct SourcePlace {
  std::string function;
  std::string file;
  std::uint32_t line = 0;
};

/// For each address in the module's file, the functions inlined there, innermost first. It asks
/// binutils' addr2line, which comes with every compiler; without that it finds nothing.
std::map<std::uint64_t, std::vector<SourcePlace>> look_up_addresses(
    const std::string& module, const std::vector<std::uint64_t>& addresses);

/// A C++ name without its return type, template arguments and parameters.
std::string short_name(const std::string& symbol);

}  // namespace jx
