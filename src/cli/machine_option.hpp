#pragma once

#include "cli/command.hpp"

namespace jx {

/// Adds --root DIR to `command` and its subcommands. DIR stands for this machine's files, in the
/// command and in its workers. A command that declares --root itself keeps its own help text.
Command with_root_option(Command command);

}  // namespace jx
