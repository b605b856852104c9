#pragma once

#include "output/render/page.hpp"
#include "output/report/envelope.hpp"

namespace jx {

/// Which GPU and board, and for a discrete GPU that it is no Jetson.
std::string machine_phrase(const Machine& machine);

/// Writes each finding with its advice, and marks a finding that was predicted, not measured.
void write_findings(Page& page, const std::vector<Finding>& findings);

}  // namespace jx
