#pragma once

#include "render/page.hpp"
#include "report/trace_report.hpp"

namespace jx {

/// What is wrong with the trace, the line that blocks most, the findings, and then the rest.
void write_trace(Page& page, const TraceReport& report);

}  // namespace jx
