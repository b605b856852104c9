#pragma once

#include "output/render/page.hpp"
#include "output/report/trace_report.hpp"

namespace jx {

/// The ranked list of changes, or why there is none.
void write_changes(Page& page, const TraceReport& report);

}  // namespace jx
