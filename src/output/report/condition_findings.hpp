#pragma once

#include "output/report/envelope.hpp"

namespace jx {

/// Adds a warning for each thing in `machine.conditions` that moved while something was timed.
void add_condition_findings(const Machine& machine, std::vector<Finding>& findings);

}  // namespace jx
