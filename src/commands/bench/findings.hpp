#pragma once

#include "output/report/bench_report.hpp"

namespace jx {

/// What the report's rows mean, failures first and then the answer.
std::vector<Finding> bench_findings(const BenchReport& report);

}  // namespace jx
