#include "commands/scenario/verdicts.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/scenario/predict.hpp"
#include "core/model/strategy_info.hpp"

namespace jx {
namespace {

bool is_explained(const Sighting& sighting, const std::vector<std::string>& predicted) {
  return std::any_of(predicted.begin(), predicted.end(), [&](const std::string& id) {
    return can_cause(id, sighting.symptom) && sighting.finding.value_or(id) == id;
  });
}

Outcome outcome_with_no_symptom(const ScenarioRow& row) {
  if (!row.predicted.empty()) return Outcome::NotReproduced;
  return row.predicted_on_jetson.empty() ? Outcome::Clean : Outcome::NotOnThisDevice;
}

}  // namespace

ScenarioRow plain_row(const Script& script, const Variant& variant) {
  ScenarioRow row;
  row.scenario = script.story.name;
  row.variant = variant.name;
  row.id = row.scenario + "/" + row.variant;
  row.role = variant.role;
  row.summary = variant.summary;
  row.lucky = variant.lucky;
  return row;
}

void add_predictions(const Plan& plan, const DeviceTraits& device, ScenarioRow& row) {
  row.expected = plan.variant->expected.at(nearest_target(device));
  row.predictions = predict(plan, device);
  row.predicted = ids_of(row.predictions);
  row.as_expected = row.predicted == row.expected;
  if (!device.concurrent_managed_access) return;
  const std::vector<std::string> on_jetson = ids_of(predict(plan, traits_of(Target::Orin)));
  if (on_jetson != row.predicted) row.predicted_on_jetson = on_jetson;
}

std::optional<std::string> why_unsupported(const Variant& variant, const DeviceTraits& device) {
  const auto any = [&](auto holds) {
    return std::any_of(variant.buffers.begin(), variant.buffers.end(), holds);
  };
  if (!device.concurrent_managed_access &&
      any([](const BufferDeclaration& buffer) { return buffer.source != Source::None; }) &&
      any([](const BufferDeclaration& buffer) { return buffer.memory == MemoryKind::Managed; })) {
    return "our producer of frames is a kernel, which here would shut the CPU out of managed "
           "memory";
  }
  for (const BufferDeclaration& buffer : variant.buffers) {
    const Needs needs = buffer.memory == MemoryKind::Managed  ? Needs::ManagedMemory
                        : buffer.memory == MemoryKind::Mapped ? Needs::MappedMemory
                                                              : Needs::Nothing;
    if (auto reason = why_unsupported(needs, device, bytes_of(buffer))) return reason;
  }
  return std::nullopt;
}

void add_outcome(const VariantResult& result, ScenarioRow& row) {
  row.repeats = result.repeats;
  row.repeats_with_symptom = result.repeats_with_symptom;
  row.timers = result.timers;
  row.outcome = result.sightings.empty() ? outcome_with_no_symptom(row) : Outcome::Reproduced;
  for (const Sighting& sighting : result.sightings) {
    row.evidence.push_back(sighting.evidence);
    if (is_explained(sighting, row.predicted)) continue;
    row.as_expected = false;
    row.evidence.emplace_back("No rule predicts that.");
    // An error that no rule explains is not the bug that the script is about.
    if (sighting.symptom == Symptom::CudaError || sighting.symptom == Symptom::Crash) {
      row.outcome = Outcome::Failed;
    }
  }
  row.evidence.insert(row.evidence.end(), result.notes.begin(), result.notes.end());
  if (row.outcome == Outcome::NotReproduced && !row.lucky && row.as_expected == true) {
    row.as_expected.reset();
  }
}

Exit exit_for(const ScenarioRow& row) {
  if (row.as_expected == false) return Exit::Against;
  if (row.outcome == Outcome::Failed) return Exit::RunFailed;
  return row.as_expected || row.outcome == Outcome::Unsupported ? Exit::Ok : Exit::NoVerdict;
}

std::vector<Finding> findings_of(const ScenarioRow& row, const Story& story) {
  std::optional<std::string> file;
  if (story.file) file = story.file->path;
  std::vector<Finding> findings;
  for (const Prediction& prediction : row.predictions) {
    findings.push_back({prediction.id, Severity::Warning, Basis::Rule,
                        strf("{}: {}", row.id, prediction.message), prediction.fix, file});
  }
  if (row.outcome == Outcome::Reproduced || row.outcome == Outcome::Failed) {
    findings.push_back({name_of(*row.outcome),
                        row.as_expected == true ? Severity::Info : Severity::Error, Basis::Measured,
                        strf("{}: {}", row.id, join(row.evidence, " ")), "", file});
  }
  return findings;
}

}  // namespace jx
