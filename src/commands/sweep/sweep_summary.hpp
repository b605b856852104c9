#pragma once

#include "base/stats/ranking.hpp"
#include "output/report/sweep_report.hpp"

namespace jx {

RunSamples samples_of(const SweepRow& row);

/// Works out the report's curves, best strategies and findings from its rows.
void summarise_sweep(SweepReport& report);

}  // namespace jx
