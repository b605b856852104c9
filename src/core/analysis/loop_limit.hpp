#pragma once

#include "core/analysis/loop_evidence.hpp"

namespace jx {

/// Sets the loop's limit, its headroom and its slow stage. A limit on the CPU is given as Cpu.
void find_limit(const LoopCosts& costs, const FrameStats& stats, const Index& index,
                LoopEvidence& loop);

}  // namespace jx
