#pragma once

#include "render/page.hpp"
#include "report/bench_report.hpp"

namespace jx {

/// The answer first, then the evidence, on one screen.
void write_bench(Page& page, const BenchReport& report);

}  // namespace jx
