#pragma once

#include "output/report/check_report.hpp"
#include "output/report/compare_report.hpp"
#include "output/report/scenario_report.hpp"
#include "output/report/sweep_report.hpp"

namespace jx {

/// Another GPU, power mode or clock policy blocks a comparison. Other software does not, since that
/// is what people want to test.
std::vector<Difference> machine_differences(const Machine& base, const Machine& now);

// Another workload blocks a comparison. What only sets the effort, or chooses rows, is left out.
std::vector<Difference> config_differences(const BenchConfig& base, const BenchConfig& now);
std::vector<Difference> config_differences(const SweepConfig& base, const SweepConfig& now);
std::vector<Difference> config_differences(const TraceConfig& base, const TraceConfig& now);
std::vector<Difference> config_differences(const CheckConfig& base, const CheckConfig& now);
std::vector<Difference> config_differences(const ScenarioConfig& base, const ScenarioConfig& now);

/// Warnings of what would block the comparison if it differed, and is not known.
std::vector<Finding> unknown_conditions(const Machine& base, const Machine& now);

/// Whether the finding says that the board's state may have distorted the times.
bool is_about_conditions(const Finding& finding);

/// Adds one side's findings about the board's state to `warnings`.
void repeat_warnings(const std::vector<Finding>& findings, const char* side,
                     std::vector<Finding>& warnings);

template <class Kind>
std::vector<Difference> differences_between(const Kind& base, const Kind& now) {
  std::vector<Difference> all = machine_differences(base.machine, now.machine);
  const std::vector<Difference> of_config = config_differences(base.config, now.config);
  all.insert(all.end(), of_config.begin(), of_config.end());
  if (!base.complete || !now.complete) {
    const auto phrase = [](bool complete) { return complete ? "complete" : "incomplete"; };
    all.push_back({"the report", phrase(base.complete), phrase(now.complete), true});
  }
  if (version_phrase(base.tool) != version_phrase(now.tool)) {
    all.push_back({"jetson-xfer", version_phrase(base.tool), version_phrase(now.tool)});
  }
  return all;
}

}  // namespace jx
