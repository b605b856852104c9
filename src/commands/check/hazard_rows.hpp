#pragma once

#include "core/model/recording.hpp"
#include "output/report/check_report.hpp"

namespace jx {

/// One row for each pair of lines and kind of hazard, the certain ones first.
std::vector<CheckRow> hazard_rows(const std::deque<RecordedProcess>& processes);

}  // namespace jx
