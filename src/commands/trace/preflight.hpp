#pragma once

#include <string>
#include <vector>

#include "core/platform/board.hpp"

namespace jx {

// What `trace` checks before it starts the program. Each refusal is an Error with its remedy.

/// A container's processes are not our children, so nothing in them could be recorded.
void refuse_container(const std::vector<std::string>& command);

/// CUPTI needs root on a Jetson, and without it may crash the program. `own_words` are this
/// program's arguments, for the command that the remedy gives. `root` stands for "/".
void require_permission(const Board& board, bool is_root, const std::vector<std::string>& own_words,
                        const std::string& root = "");

/// The same command under sudo, with the variables that sudo drops and that Python and the loader
/// need.
std::string under_sudo(const std::vector<std::string>& own_words);

void refuse_other_profiler();

/// Beside this program in a build tree, or in the installation's library folder.
std::string find_injected_library();
std::string find_shim();

/// For a program that brings no CUPTI of its own. If none is found, a name for the loader to try.
std::string find_cupti();

}  // namespace jx
