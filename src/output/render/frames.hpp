#pragma once

#include "output/render/formats.hpp"

namespace jx {

/// The row's median frame, as a trace of it would show it. The row must have whole frames.
Lanes lanes_of_row(const BenchRow& row);

/// The median frame that the trace kept; null if it has no loop, or is from before frames were
/// kept.
const Lanes* median_frame_of(const TraceReport& report);

}  // namespace jx
