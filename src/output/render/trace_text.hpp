#pragma once

#include "output/render/page.hpp"
#include "output/report/trace_report.hpp"

namespace jx {

/// What is wrong with the trace, the line that blocks most, the findings, and then the rest.
void write_trace(Page& page, const TraceReport& report);

}  // namespace jx
