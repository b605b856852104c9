#pragma once

#include "core/analysis/trace_evidence.hpp"
#include "core/model/finding.hpp"

namespace jx {

/// Errors first, and then by the time at stake. Without `advise`, only errors.
std::vector<Finding> trace_findings(const TraceEvidence& evidence, bool advise);

/// The findings about one line.
void add_line_findings(const TraceEvidence& evidence, std::size_t line,
                       std::vector<Finding>& findings);

/// A measured warning about `line`, which may be null.
Finding warning(const std::string& id, const LineTotals* line, double at_stake_us,
                const std::string& message, const std::string& advice);

}  // namespace jx
