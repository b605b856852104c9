#include "commands/scenario/predict.hpp"

#include <set>
#include <tuple>

#include "commands/scenario/hazard_wording.hpp"
#include "commands/scenario/records.hpp"
#include "commands/scenario/symptoms.hpp"
#include "core/graph/run_graph.hpp"

namespace jx {
namespace {

/// A script can have millions of racing pairs. Past this many of one finding, no more are listed.
constexpr std::size_t kMostPairs = 1000;

class Predictor {
 public:
  Predictor(const Plan& plan, const DeviceTraits& device) : plan_(plan), graph_(device) {
    for (const Call& call : setup_calls(plan)) graph_.add(call);
  }

  std::vector<Prediction> run() {
    for (std::size_t index = 0; index < plan_.ops.size(); ++index) {
      const Step& step = *plan_.ops[index].step;
      latest_op_[static_cast<Id>(step.number)] = index;
      if (step.verb == Verb::Launch)
        unawaited_us_[static_cast<Id>(step.number)] += step.duration_us;
      if (step.faults) predictions_.push_back(word_fault(plan_, step, echo_of(index)));
      if (step.verb == Verb::Free) add_waits(index, graph_.rules().holds().running_kernels());
      for (const Call& call : calls_of(plan_, plan_.ops[index])) {
        const Effects effects = graph_.add(call);
        for (const Hazard& hazard : effects.hazards) add_hazard(step, hazard);
        add_waits(index, effects.released);
        for (const Hold& hold : effects.released) {
          if (hold.access.buffer == 0) unawaited_us_.erase(hold.by.site);
        }
      }
    }
    return std::move(predictions_);
  }

 private:
  bool is_new(const std::string& id, Id site, Id other_site) {
    auto& pairs = seen_[id];
    return pairs.size() < kMostPairs && pairs.emplace(site, other_site).second;
  }

  void add_hazard(const Step& step, const Hazard& hazard) {
    const Id other_site = hazard.earlier.by.site;
    const std::string& id = ids_[static_cast<std::size_t>(hazard.kind)];
    if (!is_new(id, static_cast<Id>(step.number), other_site)) return;
    const Step* other = other_site != 0 ? plan_.ops[latest_op_.at(other_site)].step : nullptr;
    predictions_.push_back(word_hazard(hazard, plan_, step, other));
  }

  void add_waits(std::size_t index, const std::vector<Hold>& waited_for) {
    const Step& step = *plan_.ops[index].step;
    std::vector<std::pair<std::string, const Step*>> waits;
    double total_us = 0;
    for (const Hold& hold : waited_for) {
      if (hold.access.buffer != 0) continue;
      const std::size_t kernel = latest_op_.at(hold.by.site);
      const Step& launch = *plan_.ops[kernel].step;
      if (step.verb == Verb::Free &&
          plan_.stream_context(launch) != plan_.thread_of(step).context) {
        continue;
      }
      const auto id = finding_for_wait(plan_, index, kernel);
      if (!id) continue;
      waits.emplace_back(*id, &launch);
      total_us += unawaited_us_[hold.by.site];
    }
    if (total_us < kNoticeableWaitUs) return;
    for (const auto& wait : waits) {
      if (is_new(wait.first, static_cast<Id>(step.number), static_cast<Id>(wait.second->number))) {
        predictions_.push_back(word_wait(wait.first, plan_, step, *wait.second));
      }
    }
  }

  /// The first later wait in the kernel's context, which is where a driver notices a fault.
  const Step* echo_of(std::size_t fault) const {
    const std::size_t context = plan_.stream_context(*plan_.ops[fault].step);
    for (std::size_t i = fault + 1; i < plan_.ops.size(); ++i) {
      const Step& step = *plan_.ops[i].step;
      const bool waits = step.verb == Verb::Sync || step.verb == Verb::Query ||
                         (step.verb == Verb::Copy && !step.stream);
      if (waits && plan_.thread_of(step).context == context) return &step;
    }
    return nullptr;
  }

  const Plan& plan_;
  RunGraph graph_;
  const std::vector<std::string> ids_ = EnumNames<HazardKind>::names();
  std::map<Id, std::size_t> latest_op_;
  std::map<Id, double> unawaited_us_;  ///< By launch, over all its passes.
  std::map<std::string, std::set<std::pair<Id, Id>>> seen_;
  std::vector<Prediction> predictions_;
};

}  // namespace

std::vector<Prediction> predict(const Plan& plan, const DeviceTraits& device) {
  return Predictor(plan, device).run();
}

std::vector<std::string> ids_of(const std::vector<Prediction>& predictions) {
  std::set<std::string> ids;
  for (const Prediction& prediction : predictions) ids.insert(prediction.id);
  return {ids.begin(), ids.end()};
}

}  // namespace jx
