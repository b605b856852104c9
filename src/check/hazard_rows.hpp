#pragma once

#include "report/check_report.hpp"
#include "timeline/recording.hpp"

namespace jx {

/// One row for each pair of lines and kind of hazard, the certain ones first. The sites must have
/// been resolved.
std::vector<CheckRow> hazard_rows(const std::vector<ProcessRecording>& processes);

}  // namespace jx
