#pragma once

#include "output/report/trace_report.hpp"

namespace jx {

/// The benchmark that stands for a traced program: a mask the size of its largest download in the
/// loop, a network as long as its GPU time for a frame, and its frame rate. Throws InputError if
/// the trace has no such loop.
BenchConfig config_like_trace(const TraceReport& trace);

}  // namespace jx
