#pragma once

#include "commands/trace/source_lookup.hpp"

namespace jx {

/// Every call passes through CUDA itself and the C library, so neither is the library that made it.
bool is_cuda_or_system(const std::string& module);

/// Sets the site's module, file, line and function from the first of its frames that is the user's,
/// and lists all of those in its path, innermost first.
/// `own_code` names libraries that count as the user's, such as "libjetson-inference".
void find_native_line(Site& site, const std::vector<std::string>& own_code, SourceLookup& lookup);

}  // namespace jx
