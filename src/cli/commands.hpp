#pragma once

#include "cli/command.hpp"

namespace jx {

Command bench_command();
Command scenario_command();
Command report_command();

/// A worker's job: from a device's number to its GpuDescription.
constexpr const char* kDescribeJob = "describe-gpu";

/// What this program does when it is started as another one's worker.
Exit run_as_worker(const std::string& job);

/// The whole program, given the words after its name. Reports its own errors.
Exit run_program(const std::vector<std::string>& words);

}  // namespace jx
