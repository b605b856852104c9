#include "commands/scenario/hazard_wording.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/scenario/listing.hpp"
#include "commands/scenario/records.hpp"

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

  /// The message, then the fix.
  std::pair<std::string, std::string> words() const {
    switch (hazard_.kind) {
      case HazardKind::HostReadInFlight:
        return {strf("{} reads {} while {} may still write it.", here_, buffer_, there_),
                host_wait()};
      case HazardKind::HostWriteInFlight:
        return {strf("{} overwrites {} while {} may still use it.", here_, buffer_, there_),
                host_wait()};
      case HazardKind::UnorderedStreams:
        return {strf("{} and {} both use {}, one of them writes it, and nothing orders their "
                     "streams.",
                     there_, here_, buffer_),
                stream_wait()};
      case HazardKind::UseAfterRelease:
        return after_release();
      case HazardKind::ManagedTouchedWhileBusy:
        return {strf("{} touches managed memory while {} may be running. That is a segmentation "
                     "fault, whether or not the kernel uses {}.",
                     here_, there_, buffer_),
                strf("{} If the kernel does not use {}, attach it to the host or to another "
                     "stream beforehand, and nothing need wait.",
                     host_wait(), buffer_)};
      case HazardKind::HostAttachedUsedByGpu:
        return attachment("the host");
      case HazardKind::AttachedToAnotherStream:
        return attachment("another stream");
      case HazardKind::WrongContext:
        return {strf("{} mixes contexts: {}.", here_, contexts()),
                "Use one context, and make it current on every thread with cuCtxSetCurrent before "
                "that thread's first CUDA call."};
      case HazardKind::ArrayHandleAsPointer:
        return {
            strf("{} uses {} as a pointer, but it is an array's handle.", here_, buffer_),
            "Make a surface object over each plane, or copy it out with cudaMemcpy2DFromArray."};
      case HazardKind::LateError:  // word_fault's
      case HazardKind::PitchIgnored:
        break;
    }
    return {strf("{} takes the rows of {} to be {} bytes apart, but they may be padded.", here_,
                 buffer_, plan_.planes[hazard_.buffer - 1].size.width),
            step_.verb == Verb::Copy ? "Copy with cudaMemcpy2D, and give it the pitch."
                                     : "Pass the pitch, and start row y at y * pitch."};
  }

 private:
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
    const std::string stream = stream_argument(step_.stream.value_or(kDefaultStream), variant_);
    if (const auto event = earlier_event()) {
      return strf("Call cudaStreamWaitEvent({}, {}, 0) before step {}.", stream, *event,
                  step_.number);
    }
    return strf(
        "Call cudaEventRecord(event, {}) after step {}, and cudaStreamWaitEvent({}, event, "
        "0) before step {}. The CPU does not wait.",
        earlier_stream(), other_number_, stream, step_.number);
  }

  std::pair<std::string, std::string> after_release() const {
    if (step_.verb != Verb::Release) {
      return {strf("{} uses {} after {} gave it back to its producer.", here_, buffer_, there_),
              strf("Release it only after step {} has ended.", step_.number)};
    }
    return {
        strf("{} gives {} back to its producer while {} may still use it.", here_, buffer_, there_),
        host_wait() +
            (can_name_earlier_stream()
                 ? strf(" Where the release takes a stream, pass {} instead.", earlier_stream())
                 : "")};
  }

  std::pair<std::string, std::string> attachment(const char* owner) const {
    if (step_.verb == Verb::Attach) {
      return {
          strf("{} attaches {} to {} while {} may still use it.", here_, buffer_, owner, there_),
          strf("Attach it in the kernel's own stream, {}.", earlier_stream())};
    }
    return {strf("{} uses {} while {} leaves it attached to {}. The result is undefined, and no "
                 "error is given.",
                 here_, buffer_, there_, owner),
            strf("Call cudaStreamAttachMemAsync({}, {}, 0, cudaMemAttachGlobal) before step {}.",
                 stream_argument(*step_.stream, variant_), buffer_, step_.number)};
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

Prediction prediction(const std::string& id, const Step& step, const Step* other,
                      const std::string& message, const std::string& fix) {
  Prediction made{id, step.number, std::nullopt, capitalised(message), fix};
  if (other != nullptr) made.other_step = other->number;
  return made;
}

}  // namespace

Prediction word_hazard(const Hazard& hazard, const Plan& plan, const Step& step,
                       const Step* other) {
  const auto words = HazardWords(hazard, plan, step, other).words();
  return prediction(name_of(hazard.kind), step, other, words.first, words.second);
}

Prediction word_wait(const std::string& id, const Plan& plan, const Step& step,
                     const Step& launch) {
  const std::string here = step_phrase(step, *plan.variant);
  const std::string there = step_phrase(launch, *plan.variant);
  if (id == "allocation-in-loop") {
    return prediction(id, step, &launch,
                      strf("{} is in a loop, and cudaFree may wait for all the device's work, such "
                           "as {}.",
                           here, there),
                      "Allocate once, before the loop.");
  }
  if (id == "device-wide-sync") {
    return prediction(id, step, &launch,
                      strf("{} also waits for another thread's work: {}.", here, there),
                      "Synchronise only the streams whose results this thread needs.");
  }
  return prediction(id, step, &launch,
                    strf("{} is inside a CPU timer, and waits for {}, which was launched before "
                         "the timer started.",
                         here, there),
                    "Time GPU work with CUDA events. A sync before the timer moves the wait, and "
                    "saves nothing.");
}

Prediction word_fault(const Plan& plan, const Step& launch, const Step* echo) {
  const std::string later = echo != nullptr ? ", such as " + step_phrase(*echo, *plan.variant) : "";
  return prediction("late-error", echo != nullptr ? *echo : launch,
                    echo != nullptr ? &launch : nullptr,
                    strf("{} faults after its launch has returned success. Any later call in its "
                         "context may return the error{}.",
                         step_phrase(launch, *plan.variant), later),
                    "Mend the kernel. To find it, run with CUDA_LAUNCH_BLOCKING=1 or under "
                    "compute-sanitizer; only the first error counts.");
}

}  // namespace jx
