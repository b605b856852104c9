#pragma once

#include "cli/command.hpp"
#include "commands/live/live.hpp"

namespace jx {

/// `compare --live`, and the options that go only with it.
std::vector<Option> live_options();

/// Takes BASE and NEW for shell commands, and looks for the GPU and our library.
LiveRequest read_live_request(const Arguments& arguments, const CompareConfig& config);

}  // namespace jx
