#pragma once

#include "cli/command.hpp"

namespace jx {

/// Runs the subcommand of `program` that `words` name, or prints help. Bad usage is an InputError.
Exit parse_and_run(const Command& program, const std::string& version,
                   std::vector<std::string> words);

}  // namespace jx
