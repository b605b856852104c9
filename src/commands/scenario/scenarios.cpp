#include "commands/scenario/scenarios.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/os/interrupt.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"
#include "commands/scenario/listing.hpp"
#include "commands/scenario/verdicts.hpp"

namespace jx {
namespace {

/// A segmentation fault in a step is a symptom. Any other end of the worker is a failure.
VariantResult perform_or_crash(const PerformRequest& request, const ScenarioRow& row,
                               const Plan& plan, const ScenarioWorkers& workers) {
  try {
    return workers.perform(request, row.id, plan.scripted_us);
  } catch (const WorkerCrash& crash) {
    const std::string message = crash.what();
    if (!crash.is_memory_fault() || message.find(kInStep) == std::string::npos) throw;
    return {1, 1, {{Symptom::Crash, std::nullopt, capitalised(message) + "."}}, {}, {}};
  }
}

void run_variant(const ScenarioRequest& request, const Script& script, const Plan& plan,
                 const DeviceTraits& device, const ScenarioWorkers& workers, ScenarioRow& row) {
  const auto give_no_verdict = [&](std::optional<Outcome> outcome, const std::string& why) {
    row.outcome = outcome;
    if (outcome) row.evidence = {capitalised(why) + "."};
    if (row.as_expected == true) row.as_expected.reset();
  };
  if (const auto reason = why_unsupported(*plan.variant, device)) {
    return give_no_verdict(Outcome::Unsupported, *reason);
  }
  if (interrupted()) return give_no_verdict(std::nullopt, "");
  PerformRequest job{script.text, row.variant, request.config.repeat, request.config.device, ""};
  if (!request.frames_folder.empty()) {
    job.picture_stem = strf("{}/{}-{}", request.frames_folder, row.scenario, row.variant);
  }
  try {
    add_outcome(perform_or_crash(job, row, plan, workers), row);
  } catch (const Error& error) {
    if (error.exit() == Exit::NoVerdict) return give_no_verdict(std::nullopt, "");
    give_no_verdict(Outcome::Failed, error.what());
  }
}

bool has_verdict(const ScenarioRow& row) {
  return row.outcome && row.outcome != Outcome::Unsupported;
}

}  // namespace

ScenarioOutcome do_scenarios(const ScenarioRequest& request, const ScenarioWorkers& workers,
                             const Board& board) {
  const ScenarioAction action = request.config.action;
  ScenarioOutcome outcome;
  ScenarioReport& report = outcome.report;
  report.config = request.config;
  report.complete = true;
  std::optional<GpuDescription> gpu;
  std::optional<DeviceTraits> device;
  if (action == ScenarioAction::Run) {
    gpu = workers.describe(request.config.device);
    device = gpu->traits;
    report.config.target = nearest_target(*device);
  } else if (action == ScenarioAction::Explain) {
    device = traits_of(request.config.target.value());
  }
  report.machine = describe_machine(gpu, board);

  for (const Script& script : request.scripts) {
    report.config.scenarios.push_back(script.story);
    for (const Variant& variant : script.variants) {
      if (request.config.variant.value_or(variant.name) != variant.name) continue;
      ScenarioRow row = plain_row(script, variant);
      if (action == ScenarioAction::Show) {
        row.setup = list_setup(variant);
        row.calls = list_calls(variant);
      }
      if (device) {
        const Plan plan = make_plan(variant);
        add_predictions(plan, *device, row);
        if (gpu) run_variant(request, script, plan, *device, workers, row);
        report.complete = report.complete && (!gpu || row.outcome);
        outcome.exit = worst(outcome.exit, exit_for(row));
      }
      for (const Finding& finding : findings_of(row, script.story)) {
        report.findings.push_back(finding);
      }
      report.results.push_back(std::move(row));
    }
  }
  if (gpu && std::none_of(report.results.begin(), report.results.end(), has_verdict)) {
    outcome.exit = worst(outcome.exit, Exit::NoVerdict);
  }
  return outcome;
}

}  // namespace jx
