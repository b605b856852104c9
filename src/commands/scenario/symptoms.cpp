#include "commands/scenario/symptoms.hpp"

#include <algorithm>

#include "core/model/catalogue.hpp"

namespace jx {

const std::vector<std::string>& finding_ids() {
  static const std::vector<std::string> ids = [] {
    std::vector<std::string> all;
    for (const CatalogueEntry& entry : catalogue()) {
      if (entry.symptoms != 0) all.emplace_back(entry.id);
    }
    std::sort(all.begin(), all.end());
    return all;
  }();
  return ids;
}

bool can_cause(const std::string& finding, Symptom symptom) {
  return (catalogue_entry(finding)->symptoms >> static_cast<unsigned>(symptom) & 1U) != 0;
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
