#pragma once

#include "output/report/envelope.hpp"

namespace jx {

/// Adds a warning for each thing in `machine.conditions` that moved while something was timed.
void add_condition_findings(const Machine& machine, std::vector<Finding>& findings);

/// Adds a warning for each of a board's settings that holds its speed down.
void add_setting_findings(const Board& board, std::vector<Finding>& findings);

/// Whether the finding is about a power mode or a clock, which every timing follows.
bool changes_every_figure(const Finding& finding);

}  // namespace jx
