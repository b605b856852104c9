#pragma once

#include "core/analysis/trace_evidence.hpp"
#include "core/model/catalogue.hpp"

namespace jx {

/// Errors come first, and then the rest by the time at stake. Without `advise`, only errors do.
std::vector<Finding> trace_findings(const TraceEvidence& evidence, bool advise);

/// Adds the findings about one row.
void add_line_findings(const TraceEvidence& evidence, std::size_t row,
                       std::vector<Finding>& findings);

/// Gives the finding its line, which may be null, and the time at stake.
Finding placed(Finding finding, const LineTotals* line, double at_stake_us);

/// The ids of those that are not looked for where the GPU is timed by events.
std::vector<std::string> findings_that_need_kernel_times();

}  // namespace jx
