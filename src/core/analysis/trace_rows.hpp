#pragma once

#include "core/analysis/run_account.hpp"
#include "core/analysis/trace_evidence.hpp"

namespace jx {

/// Fills in the evidence's rows and tallies from each run's first account.
void add_rows(const std::vector<std::vector<LoopAccount>>& runs, const Index& index,
              TraceEvidence& evidence);

}  // namespace jx
