#pragma once

#include "core/analysis/trace_summary.hpp"
#include "core/model/device_traits.hpp"
#include "core/model/finding.hpp"
#include "core/model/recording.hpp"

namespace jx {

struct TraceAnalysis {
  std::vector<LineTotals> lines;  ///< Most blocked first.
  std::vector<RunTotals> runs;
  std::vector<Finding> findings;  ///< Errors, and then by the time at stake.
};

/// `device` is the one that was recorded, which the advice has to fit.
TraceAnalysis analyse_trace(const std::vector<RunRecording>& runs,
                            const std::optional<DeviceTraits>& device, double skip_us);

}  // namespace jx
