#pragma once

#include "base/os/worker.hpp"
#include "commands/trace/cost_timer.hpp"
#include "commands/trace/traced_run.hpp"

namespace jx {

// A worker times the costs. It takes turns on one core with a twin that has the tracer in it, so
// that the host's drift hits both alike.

constexpr const char* kCostJob = "time-costs";
constexpr const char* kTwinJob = "time-traced-calls";

struct CostRequest {
  WantedCosts wanted;
  int device = 0;
  std::vector<std::string> twins_variables;  ///< Each is NAME=VALUE.
};

void map_json(Json& json, CostRequest& request);

/// Blocks for two seconds at most. A failure is not thrown, since the trace stands without costs.
MeasuredCosts measure_costs(const WantedCosts& wanted, int device, const TraceRequest& request);

// These two are the worker's side and its twin's.
MeasuredCosts time_costs(const CostRequest& request, const OpenCostTimer& open,
                         const ActivityListener& tell);
void serve_as_twin(const OpenCostTimer& open);

}  // namespace jx
