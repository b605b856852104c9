#pragma once

#include "core/analysis/loop_lines.hpp"
#include "core/analysis/run_account.hpp"

namespace jx {

/// Another thread that a loop has to wait for, since it is busy all the time.
struct SlowStage {
  double starved_us = 0;  ///< The loop's sleep in a frame that is down to it.
  double busy_share = 0;
  Cost cost;      ///< The thread's, in one of the loop's frames.
  LineCost line;  ///< Its costliest.
};

/// One loop over all the runs: its report, and what its findings go by. Times are for one frame.
struct LoopEvidence {
  LoopSummary summary;
  std::uint32_t marker_line = 0;
  Cost whole;
  bool is_sampled = false;
  std::optional<SlowStage> slow_stage;
  double lateness_us = 0;            ///< What the late frames add to the mean.
  std::vector<LineCost> late_lines;  ///< What each line takes more in a late frame.
  double paused_us = 0;
  /// Its wait behind another loop's work in its own stream: its line's number, that loop's id, and
  /// the time.
  std::vector<std::tuple<std::uint32_t, std::string, double>> shared_streams;
};

/// Each run has its closed accounts. The main loop comes first.
std::vector<LoopEvidence> evidence_of_loops(const std::vector<std::vector<LoopAccount>>& runs,
                                            const Index& index);

}  // namespace jx
