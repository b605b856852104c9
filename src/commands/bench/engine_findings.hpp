#pragma once

#include "commands/bench/samples.hpp"

namespace jx {

/// Why a program is slower than trtexec, if the report has an engine's times.
void add_engine_rates(const BenchReport& report, std::vector<Finding>& findings);

/// What it costs or saves to bind the outputs to mapped and to managed memory.
void add_binding(const BenchReport& report, std::vector<Finding>& findings);

/// What could not be verified, and what TensorRT warned of.
void add_engine_cautions(const std::vector<RunResult>& runs,
                         const std::vector<std::string>& warnings, std::vector<Finding>& findings);

}  // namespace jx
