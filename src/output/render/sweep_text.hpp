#pragma once

#include "output/render/page.hpp"
#include "output/report/sweep_report.hpp"

namespace jx {

void write_sweep(Page& page, const SweepReport& report);

}  // namespace jx
