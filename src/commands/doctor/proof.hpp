#pragma once

#include <optional>
#include <string>

#include "output/report/trace_report.hpp"

namespace jx {

/// The tiny program is jetson-xfer as a worker. Returns its device, if `job` names that program.
std::optional<int> specimen_device(const std::string& job);

/// Runs `jetson_xfer` with `command`, "trace" or "check", on the tiny program, just as a user
/// would. Says what that proved, or throws an Error that says why it did not. Blocks.
std::string prove(const std::string& jetson_xfer, const std::string& command, Way way, int device);

}  // namespace jx
