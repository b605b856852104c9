#pragma once

#include "core/analysis/loop_costs.hpp"

namespace jx {

/// Sorts a crew's paths into the loop's own lines, with those of its helpers inside them.
class LoopLines {
 public:
  /// `marker` is the path of the call that ends a frame. With path 0, the outermost lines are the
  /// own ones.
  LoopLines(const ThreadCosts& costs, std::uint32_t marker, const Index& index);

  /// Sets the loop's id, file and line.
  void name(LoopSummary& loop) const;

  /// Each cost is divided by `frames`. The lines are in the order of the source.
  std::vector<LineCost> lines(const Sums<std::uint32_t, Cost>& by_path, double frames) const;

 private:
  const Index& index_;
  Path callers_;                  // The lines that lead to the loop's function.
  std::uint32_t line_ = 0;        // The loop's line that leads to the marker.
  std::uint32_t first_line_ = 0;  // Where the loop begins in that line's file, or 0.
};

/// The line with the most of `figure`, or the one inside it that has most of that, whose id then
/// names both. With no lines it is an empty one.
LineCost line_with_most(const std::vector<LineCost>& lines, double (*figure)(const Cost&));

}  // namespace jx
