#pragma once

#include "output/comparison/rows.hpp"

namespace jx {

enum class FrameChange { Grew, Neither, SurelyFaster };

/// Adds a row for each finding that only one of the traces has. `lines` says which lines are the
/// same.
void compare_findings(const TraceReport& base, const TraceReport& now,
                      const std::vector<RowPair<LineTotals>>& lines, FrameChange frame,
                      std::vector<CompareRow>& rows);

}  // namespace jx
