#include "commands/scenario/symptoms.hpp"

#include <algorithm>

namespace jx {
namespace {

const std::map<std::string, std::vector<Symptom>>& symptoms_by_finding() {
  const std::vector<Symptom> undefined = {Symptom::WrongData, Symptom::CudaError, Symptom::Crash};
  static const std::map<std::string, std::vector<Symptom>> table = {
      {"host-read-in-flight", {Symptom::WrongData}},
      {"host-write-in-flight", {Symptom::WrongData}},
      {"unordered-streams", {Symptom::WrongData}},
      {"use-after-release", {Symptom::WrongData}},
      {"pitch-ignored", {Symptom::WrongData}},
      {"managed-touched-while-busy", {Symptom::Crash}},
      {"host-attached-used-by-gpu", undefined},
      {"attached-to-another-stream", undefined},
      {"wrong-context", undefined},
      {"array-handle-as-pointer", {Symptom::WrongData, Symptom::CudaError}},
      {"late-error", {Symptom::WrongData, Symptom::CudaError}},
      {"wait-billed-to-copy", {Symptom::Wait}},
      {"device-wide-sync", {Symptom::Wait}},
      {"allocation-in-loop", {Symptom::Wait}}};
  return table;
}

}  // namespace

const std::vector<std::string>& finding_ids() {
  static const std::vector<std::string> ids = [] {
    std::vector<std::string> keys;
    for (const auto& entry : symptoms_by_finding()) keys.push_back(entry.first);
    return keys;
  }();
  return ids;
}

bool can_cause(const std::string& finding, Symptom symptom) {
  const std::vector<Symptom>& symptoms = symptoms_by_finding().at(finding);
  return std::find(symptoms.begin(), symptoms.end(), symptom) != symptoms.end();
}

std::optional<std::string> finding_for_wait(const Plan& plan, std::size_t call,
                                            std::size_t kernel) {
  const Op& op = plan.ops[call];
  const Step& step = *op.step;
  const Step& launch = *plan.ops[kernel].step;
  if (launch.duration_us == 0) return std::nullopt;
  if (step.verb == Verb::Free) {
    if (op.iteration) return "allocation-in-loop";
    return std::nullopt;
  }
  if (step.verb == Verb::Sync && !step.stream && !step.event && launch.thread != step.thread) {
    return "device-wide-sync";
  }
  const bool blocks = step.verb == Verb::Copy || step.verb == Verb::Sync ||
                      (step.verb == Verb::Query && !step.once);
  if (blocks && op.cpu_timer > kernel) return "wait-billed-to-copy";
  return std::nullopt;
}

}  // namespace jx
