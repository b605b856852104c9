#pragma once

#include "output/comparison/rows.hpp"

namespace jx {

/// Adds a row for each finding that only one of the traces has. `lines` says which lines are the
/// same.
void compare_findings(const TraceReport& base, const TraceReport& now,
                      const std::vector<RowPair<LineTotals>>& lines, bool frame_grew,
                      std::vector<CompareRow>& rows);

}  // namespace jx
