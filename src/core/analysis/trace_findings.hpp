#pragma once

#include "core/analysis/trace_evidence.hpp"
#include "core/model/catalogue.hpp"

namespace jx {

/// Errors come first, and then the rest by the time at stake. Without `advise`, only errors do.
std::vector<Finding> trace_findings(const TraceEvidence& evidence, bool advise);

/// Adds the findings about one row.
void add_line_findings(const TraceEvidence& evidence, std::size_t row,
                       std::vector<Finding>& findings);

/// Adds the findings about where one loop's frame goes.
void add_frame_findings(const TraceEvidence& evidence, const LoopEvidence& loop,
                        std::vector<Finding>& findings);

bool is_launch_bound(const TraceEvidence& evidence);

/// Gives the finding its line, which may be null, and the time at stake.
template <class Line>
Finding placed(Finding finding, const Line* line, double at_stake_us) {
  if (line != nullptr) {
    finding.file = line->file;
    finding.line = line->line;
  }
  finding.at_stake_us = at_stake_us;
  return finding;
}

/// The ids of those that are not looked for where the GPU is timed by events. Those can show a
/// shared GPU and cannot rule one out, so it is listed unless it was found.
std::vector<std::string> findings_that_need_kernel_times(const std::vector<Finding>& found);

}  // namespace jx
