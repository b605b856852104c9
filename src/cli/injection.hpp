#pragma once

#include "cli/command.hpp"
#include "commands/trace/traced_run.hpp"

namespace jx {

// What `trace` and `check` share.

constexpr double kLongestTraceUs = 24 * 3600e6;

Option inject_option();

/// Reads the program, --seconds and --inject.
TraceRequest read_program_request(const Arguments& arguments, const std::string& command);

/// Refuses what could not be followed, finds the library, and describes the first device.
Machine prepare_injection(TraceRequest& request);

}  // namespace jx
