#pragma once

#include "cli/command.hpp"

namespace jx {

/// `command`, and each one below it, with --root DIR: a copy that stands for this machine's files,
/// for the command and for its workers. One that declares --root itself keeps its own help for it.
Command with_root_option(Command command);

}  // namespace jx
