#pragma once

#include <string>
#include <vector>

namespace jx {

// What `trace` checks before it starts the program. Each refusal is an Error with its remedy.

/// A container's processes are not our children, so nothing in them could be recorded.
void refuse_container(const std::vector<std::string>& command);

/// Beside this program in a build tree, or in the installation's library folder.
std::string find_injected_library();
std::string find_shim();
std::string find_model_library();

/// For `check`, once a process has said that it has AddressSanitizer in it.
[[noreturn]] void throw_sanitized(const std::string& program);

}  // namespace jx
