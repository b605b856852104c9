#include "commands/scenario/performance.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/os/forked_server.hpp"
#include "base/os/interrupt.hpp"
#include "base/os/process.hpp"
#include "base/stats/summary.hpp"
#include "base/text.hpp"
#include "commands/scenario/listing.hpp"
#include "commands/scenario/reading.hpp"
#include "commands/scenario/step_executor.hpp"
#include "commands/scenario/waits.hpp"

namespace jx {
namespace {

/// Holds a StepExecutor for each process of a script, and forks all but the main process.
class ScriptProcesses {
 public:
  ScriptProcesses(const Plan& plan, const PerformRequest& request, const OpenScriptDevice& open) {
    std::vector<std::uint8_t*> pageable(plan.planes.size(), nullptr);
    for (std::size_t i = 0; i < plan.planes.size(); ++i) {
      if (plan.planes[i].buffer->memory != MemoryKind::Pageable) continue;
      memory_.push_back(shared_memory(plan.planes[i].size.area()));
      pageable[i] = memory_.back().get();
    }
    for (std::size_t process = 0; process < plan.variant->contexts.size(); ++process) {
      if (plan.variant->process_of(process) != process) continue;
      indices.push_back(process);
      auto& executor = executors_[process];
      executor = std::make_unique<StepExecutor>(
          ProcessSetup{plan, process, request.device, pageable}, open, request.picture_stem);
      if (process == 0) continue;
      servers_[process] = std::make_unique<ForkedServer>([&](const std::string& command) {
        return to_json(executor->execute(std::stoi(command))).dump_line();
      });
    }
  }

  StepReply execute(std::size_t process, int command) {
    if (process == 0) return executors_.at(0)->execute(command);
    return Json::parse(servers_.at(process)->ask(std::to_string(command))).as<StepReply>();
  }

  std::vector<std::size_t> indices;

 private:
  std::vector<std::shared_ptr<std::uint8_t>> memory_;
  std::map<std::size_t, std::unique_ptr<StepExecutor>> executors_;
  std::map<std::size_t, std::unique_ptr<ForkedServer>> servers_;
};

class VariantRunner {
 public:
  VariantRunner(const Plan& plan, ScriptProcesses& processes, const ActivityListener& tell)
      : plan_(plan), processes_(processes), tell_(tell) {}

  /// Returns whether the GPU is still fit for another repeat.
  bool repeat_once() {
    begin();
    seen_ = false;
    calls_.clear();
    spans_.clear();
    bool gpu_is_usable = true;
    try {
      const bool all_done = perform_steps();
      gpu_is_usable = finish();
      if (all_done && gpu_is_usable) measure_times();
    } catch (const WorkerCrash& crash) {
      if (!crash.is_memory_fault()) throw;
      add_sighting({Symptom::Crash, std::nullopt, capitalised(crash.what()) + "."});
      gpu_is_usable = false;
    }
    ++result_.repeats;
    if (seen_) ++result_.repeats_with_symptom;
    return gpu_is_usable;
  }

  VariantResult result() {
    for (const auto& timer : timers_) {
      const Step& step = *timer.second.first;
      result_.timers.push_back({step.name, step.stream.has_value(), median(timer.second.second)});
    }
    return result_;
  }

 private:
  void begin() {
    tell_("setting up");
    result_.notes.clear();
    for (const std::size_t process : processes_.indices) {
      const StepReply reply = processes_.execute(process, kBeginCommand);
      if (reply.error) throw Error(Exit::RunFailed, "the set-up failed: " + *reply.error);
      result_.notes.insert(result_.notes.end(), reply.notes.begin(), reply.notes.end());
    }
  }

  /// Stops at the first error, as a program would.
  bool perform_steps() {
    for (std::size_t index = 0; index < plan_.ops.size(); ++index) {
      if (interrupted()) throw Error(Exit::NoVerdict, "interrupted");
      const Op& op = plan_.ops[index];
      std::string phrase = step_phrase(*op.step, *plan_.variant);
      if (op.iteration) phrase += strf(" at i = {}", *op.iteration);
      tell_(kInStep + phrase);
      const StepReply reply = processes_.execute(
          plan_.variant->process_of(plan_.thread_of(*op.step).context), static_cast<int>(index));
      calls_.push_back(reply.call);
      if (reply.wrong_data) {
        add_sighting({Symptom::WrongData, std::nullopt,
                      strf("{} found {}.", capitalised(phrase), *reply.wrong_data)});
      }
      if (reply.error) {
        add_sighting({Symptom::CudaError, std::nullopt, strf("In {}, {}.", phrase, *reply.error)});
        return false;
      }
    }
    return true;
  }

  bool finish() {
    tell_("waiting for the GPU to finish");
    bool gpu_is_usable = true;
    for (const std::size_t process : processes_.indices) {
      const StepReply reply = processes_.execute(process, kFinishCommand);
      spans_.insert(spans_.end(), reply.spans.begin(), reply.spans.end());
      if (!reply.error) continue;
      add_sighting(
          {Symptom::CudaError, std::nullopt, strf("After the last step, {}.", *reply.error)});
      gpu_is_usable = false;
    }
    return gpu_is_usable;
  }

  void measure_times() {
    for (const Sighting& wait : measured_waits(plan_, calls_, spans_)) add_sighting(wait);
    const auto add_reading = [&](const Op& op, double us) {
      auto& timer = timers_[op.step->number];
      timer.first = op.step;
      timer.second.push_back(us);
    };
    for (std::size_t index = 0; index < plan_.ops.size(); ++index) {
      const Op& op = plan_.ops[index];
      if (!op.ends_timer || op.step->stream) continue;
      // The steps' own time, without what it takes to hand each to its thread and verify it.
      double total_us = 0;
      for (std::size_t i = *op.ends_timer; i < index; ++i) total_us += calls_[i].length_us();
      add_reading(op, total_us);
    }
    for (const OpSpan& timed : spans_) {
      if (plan_.ops[timed.op].ends_timer) add_reading(plan_.ops[timed.op], timed.span.length_us());
    }
  }

  void add_sighting(const Sighting& sighting) {
    seen_ = true;
    std::vector<Sighting>& kept = result_.sightings;
    const bool is_new = std::none_of(kept.begin(), kept.end(), [&](const Sighting& other) {
      return other.symptom == sighting.symptom && other.finding == sighting.finding;
    });
    if (is_new) kept.push_back(sighting);
  }

  const Plan& plan_;
  ScriptProcesses& processes_;
  const ActivityListener& tell_;
  VariantResult result_;
  std::map<int, std::pair<const Step*, std::vector<double>>> timers_;

  // The members below describe the current repeat.
  bool seen_ = false;
  std::vector<Span> calls_;
  std::vector<OpSpan> spans_;
};

}  // namespace

void map_json(Json& json, PerformRequest& request) {
  json.bytes_field("script", request.script);
  json.field("variant", request.variant);
  json.field("repeat", request.repeat);
  json.field("device", request.device);
  json.bytes_field("picture_stem", request.picture_stem);
}

void map_json(Json& json, Sighting& sighting) {
  json.field("symptom", sighting.symptom);
  json.field("finding", sighting.finding);
  json.field("evidence", sighting.evidence);
}

void map_json(Json& json, VariantResult& result) {
  json.field("repeats", result.repeats);
  json.field("repeats_with_symptom", result.repeats_with_symptom);
  json.field("sightings", result.sightings);
  json.field("timers", result.timers);
  json.field("notes", result.notes);
}

VariantResult perform_variant(const PerformRequest& request, const OpenScriptDevice& open,
                              const ActivityListener& tell) {
  const Script script = read_script(request.script, "script");
  const Plan plan =
      make_plan(script.variants[match_name("variant", request.variant, names_in(script.variants))]);
  ScriptProcesses processes(plan, request, open);
  VariantRunner runner(plan, processes, tell);
  for (int i = 0; i < request.repeat && runner.repeat_once(); ++i) {
  }
  return runner.result();
}

}  // namespace jx
