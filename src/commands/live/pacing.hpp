#pragma once

#include "commands/live/turns.hpp"
#include "core/analysis/loop_summary.hpp"

namespace jx {

/// Whether a camera or a timer sets the loop's rate. Such a loop sleeps less in the frame after a
/// short hold, while a plain sleep or a read from a disk takes as long as ever. It blocks for some
/// tens of frames if the loop sleeps at all. `hold` sleeps for a time in microseconds.
bool is_paced(Contender& program, const LoopSummary& loop,
              const std::function<void(double us)>& hold);

}  // namespace jx
