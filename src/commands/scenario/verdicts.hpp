#pragma once

#include "commands/scenario/performance.hpp"

namespace jx {

/// The variant's name, role and summary.
ScenarioRow plain_row(const Script& script, const Variant& variant);

/// Adds what the rules predict on `device`, and what the script expects there.
void add_predictions(const Plan& plan, const DeviceTraits& device, ScenarioRow& row);

/// Why the device cannot run the variant; nothing if it can.
std::optional<std::string> why_unsupported(const Variant& variant, const DeviceTraits& device);

/// Sets what was measured against the row's predictions.
void add_outcome(const VariantResult& result, ScenarioRow& row);

Exit exit_for(const ScenarioRow& row);

/// The row's predictions and its evidence, as findings that keep the two apart.
std::vector<Finding> findings_of(const ScenarioRow& row, const Story& story);

}  // namespace jx
