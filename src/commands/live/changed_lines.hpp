#pragma once

#include "core/analysis/loop_summary.hpp"
#include "output/report/compare_report.hpp"

namespace jx {

/// The short traces of one pair's two processes.
struct TracedPair {
  LoopSummary base;
  LoopSummary now;
};

/// A row for each line whose time changed, the greatest change first. The traces were not made in
/// turns, so each gives only a line's share of the frame, and `frame` gives the frame. No line
/// fails unless the frame does.
std::vector<CompareRow> changed_lines(const std::vector<TracedPair>& traces,
                                      const CompareRow& frame);

}  // namespace jx
