#pragma once

#include "cli/command.hpp"

namespace jx {

Command bench_command();
Command report_command();

/// What this program does when it is started as another one's worker.
Exit run_as_worker(const std::string& job);

/// The whole program, given the words after its name. Reports its own errors.
Exit run_program(const std::vector<std::string>& words);

}  // namespace jx
