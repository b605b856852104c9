#pragma once

#include "core/analysis/run_account.hpp"
#include "core/analysis/trace_evidence.hpp"

namespace jx {

/// Fills in the evidence's rows and tallies from the runs' closed accounts.
void add_rows(const std::vector<RunAccount>& runs, const Index& index, TraceEvidence& evidence);

}  // namespace jx
