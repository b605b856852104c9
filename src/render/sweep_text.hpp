#pragma once

#include "render/page.hpp"
#include "report/sweep_report.hpp"

namespace jx {

void write_sweep(Page& page, const SweepReport& report);

}  // namespace jx
