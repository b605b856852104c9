#include "commands/scenario/hazard_wording.hpp"

#include "base/text.hpp"
#include "commands/scenario/listing.hpp"
#include "commands/scenario/records.hpp"
#include "core/model/catalogue.hpp"

namespace jx {
namespace {

class HazardWords {
 public:
  HazardWords(const Hazard& hazard, const Plan& plan, const Step& step, const Step* other)
      : hazard_(hazard),
        plan_(plan),
        variant_(*plan.variant),
        step_(step),
        other_(other),
        other_number_(other != nullptr ? other->number : 0),
        here_(step_phrase(step, variant_)),
        there_(other != nullptr ? step_phrase(*other, variant_) : "its allocation"),
        buffer_(hazard.buffer != 0 ? plan.planes[hazard.buffer - 1].buffer->name : "") {}

  Finding words() const {
    HazardFacts facts{here_, buffer_, there_};
    if (hazard_.kind == HazardKind::WrongContext) facts.detail = contexts();
    if (hazard_.kind == HazardKind::PitchIgnored)
      facts.detail = std::to_string(plan_.planes[hazard_.buffer - 1].size.width);
    if (hazard_.cure.stream != 0) {
      facts.host_wait = host_wait();
      facts.stream_wait = stream_wait();
      facts.other_stream = can_name_earlier_stream() ? earlier_stream() : "that work's stream";
    }
    facts.attach =
        strf("Call cudaStreamAttachMemAsync({}, {}, 0, cudaMemAttachGlobal) before step {}.",
             own_stream(), buffer_, step_.number);
    const bool is_second = step_.verb == Verb::Attach || step_.verb == Verb::Release;
    return word_hazard(hazard_.kind, is_second ? "second" : "", Framework::Script, facts);
  }

 private:
  std::string own_stream() const {
    return stream_argument(step_.stream.value_or(kDefaultStream), variant_);
  }

  std::string earlier_stream() const {
    return stream_argument(declared_stream(hazard_.cure.stream), variant_);
  }

  /// On another thread, or in another context, a default stream's name means another stream.
  bool can_name_earlier_stream() const {
    const std::size_t stream = declared_stream(hazard_.cure.stream);
    if (stream == kPerThreadStream) return other_->thread == step_.thread;
    return stream != kDefaultStream ||
           plan_.thread_of(*other_).context == plan_.thread_of(step_).context;
  }

  std::optional<std::string> earlier_event() const {
    const auto event = declared_event(hazard_.cure.event, variant_);
    if (!event) return std::nullopt;
    return variant_.events[*event].name;
  }

  std::string host_wait() const {
    if (const auto event = earlier_event()) {
      return strf("Call cudaEventSynchronize({}) before step {}.", *event, step_.number);
    }
    if (!can_name_earlier_stream()) {
      return strf(
          "Call cudaEventRecord(event, {}) on thread {} after step {}, and "
          "cudaEventSynchronize(event) before step {}.",
          earlier_stream(), plan_.thread_of(*other_).name, other_number_, step_.number);
    }
    if (!hazard_.cure.stream_has_later_work) {
      return strf("Call cudaStreamSynchronize({}) before step {}.", earlier_stream(), step_.number);
    }
    return strf(
        "Call cudaStreamSynchronize({}) before step {}; to wait for no later work, record "
        "an event after step {} and synchronise that.",
        earlier_stream(), step_.number, other_number_);
  }

  std::string stream_wait() const {
    const std::string stream = own_stream();
    if (const auto event = earlier_event()) {
      return strf("Call cudaStreamWaitEvent({}, {}, 0) before step {}.", stream, *event,
                  step_.number);
    }
    return strf(
        "Call cudaEventRecord(event, {}) after step {}, and cudaStreamWaitEvent({}, event, "
        "0) before step {}. The CPU does not wait.",
        earlier_stream(), other_number_, stream, step_.number);
  }

  std::string contexts() const {
    const auto owned = [&](const char* kind, const Declaration& declared) {
      return strf("{} {} has '{}'", kind, declared.name, variant_.contexts[declared.context].name);
    };
    const std::string thread = owned("thread", plan_.thread_of(step_));
    if (hazard_.buffer != 0) {
      return owned("buffer", *plan_.planes[hazard_.buffer - 1].buffer) + ", and " + thread;
    }
    const std::string stream =
        owned("stream", {variant_.streams[*step_.stream].name, plan_.stream_context(step_)});
    return stream + ", and " +
           (step_.event ? owned("event", variant_.events[*step_.event]) : thread);
  }

  const Hazard& hazard_;
  const Plan& plan_;
  const Variant& variant_;
  const Step& step_;
  const Step* other_;
  int other_number_;
  std::string here_;
  std::string there_;
  std::string buffer_;
};

Prediction prediction(const Finding& finding, const Step& step, const Step* other) {
  Prediction made{finding.id, step.number, std::nullopt, capitalised(finding.message),
                  finding.advice};
  if (other != nullptr) made.other_step = other->number;
  return made;
}

}  // namespace

Prediction word_hazard(const Hazard& hazard, const Plan& plan, const Step& step,
                       const Step* other) {
  return prediction(HazardWords(hazard, plan, step, other).words(), step, other);
}

Prediction word_wait(const std::string& id, const Plan& plan, const Step& step,
                     const Step& launch) {
  const auto finding = static_cast<FindingId>(catalogue_entry(id) - catalogue().data());
  return prediction(word_finding({finding, "script", Framework::Script},
                                 fact("who", step_phrase(step, *plan.variant)),
                                 fact("other", step_phrase(launch, *plan.variant))),
                    step, &launch);
}

Prediction word_fault(const Plan& plan, const Step& launch, const Step* echo) {
  const HazardFacts facts{step_phrase(launch, *plan.variant), "", "",
                          echo != nullptr ? ", such as " + step_phrase(*echo, *plan.variant) : ""};
  return prediction(word_hazard(HazardKind::LateError, "script", Framework::Script, facts),
                    echo != nullptr ? *echo : launch, echo != nullptr ? &launch : nullptr);
}

}  // namespace jx
