#pragma once

#include "output/report/trace_report.hpp"

namespace jx {

/// The benchmark that stands for a traced program: the uploads and downloads of its loop, a network
/// as long as its GPU time for a frame, and its frame rate. For a benchmark that is given a mask in
/// place of the downloads, the frame has a pixel for each byte of the largest. Throws InputError if
/// the trace has no such loop.
BenchConfig config_like_trace(const TraceReport& trace);

}  // namespace jx
