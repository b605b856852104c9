#pragma once

#include "output/render/page.hpp"
#include "output/report/bench_report.hpp"

namespace jx {

/// The answer first, then the evidence, on one screen.
void write_bench(Page& page, const BenchReport& report);

}  // namespace jx
