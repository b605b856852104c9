#include "commands/check/hazard_words.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "core/model/gpu_faults.hpp"

namespace jx {
namespace {

Place place_of(const Site& site) {
  Place place{std::nullopt, std::nullopt, site.function, site.module, site.text};
  if (site.file.empty()) return place;
  place.file = site.file;
  place.line = static_cast<int>(site.line);
  return place;
}

/// How to wait, in the terms of the library that enqueued the work.
struct Idiom {
  const char* library;
  const char* host_wait;
  const char* stream_wait;
};

const Idiom& idiom_of(const Site& site) {
  constexpr const char* kEvents =
      "call cudaEventRecord after the earlier one, and cudaStreamWaitEvent before this";
  static const std::vector<Idiom> idioms = {
      {"torch", "its synchronize(), or that of a torch.cuda.Event recorded after the work",
       "call wait_stream() on this one"},
      {"cupy", "its synchronize(), or that of a cupy.cuda.Event recorded after the work",
       "call wait_event(earlier.record()) on this one"},
      {"libjetson-utils", "jetson_utils.cudaDeviceSynchronize()", kEvents},
      {"", "cudaStreamSynchronize, or cudaEventSynchronize on an event recorded after the work",
       kEvents}};
  for (const Idiom& idiom : idioms) {
    if (site.python && site.library == idiom.library) return idiom;
  }
  return idioms.back();
}

class SightingWords {
 public:
  SightingWords(const HazardSighting& sighting, const ProcessRecording& process)
      : seen_(sighting), process_(process), name_(process.names[sighting.name]) {}

  /// The message, then the advice.
  std::pair<std::string, std::string> words() const {
    switch (seen_.kind) {
      case HazardKind::HostReadInFlight:
        return {strf("{} {} that {} may still write.", touches("reads"), buffer(), holders()),
                wait_first()};
      case HazardKind::HostWriteInFlight:
        return {strf("{} {} that {} may still use.", touches("writes"), buffer(), holders()),
                wait_first()};
      case HazardKind::ManagedTouchedWhileBusy:
        return managed_touch();
      case HazardKind::UnorderedStreams:
        return {strf("{} uses bytes of {} that {} uses in another stream, and one of them writes.",
                     name_, buffer(), holders()),
                strf("Nothing orders the two streams. To do so without blocking the CPU, {}.",
                     idiom().stream_wait)};
      case HazardKind::HostAttachedUsedByGpu:
        return attachment("the host");
      case HazardKind::AttachedToAnotherStream:
        return attachment("another stream");
      case HazardKind::ArrayHandleAsPointer:
        return {strf("gives {} the handle of a CUDA array{} as if it were an address.", name_,
                     at("from", seen_.buffer_site, " (", ")")),
                "In an EGL frame of type ARRAY, pPitch[0] is such a handle. Make a surface object "
                "over each plane, or copy it out with cudaMemcpy2DFromArray."};
      case HazardKind::WrongContext:
        return wrong_context();
      default:
        return late_error();
    }
  }

  std::string doubt() const {
    switch (seen_.doubt) {
      case Doubt::Unchanged:
        return " The GPU was not seen to change these bytes, so this is harmless if no kernel " +
               std::string(seen_.kind == HazardKind::HostReadInFlight ? "writes" : "uses") +
               " them.";
      case Doubt::OthersWrite:
        return " The memory is shared, so we cannot tell which of its bytes the kernel uses.";
      case Doubt::BehindHostFunction:
        return " That work is behind a host function, which may be holding it back.";
      case Doubt::MayBeUnused:
        return " The kernel may be given it and never use it.";
      case Doubt::AfterFree:
        return " A call between the two, such as cudaFree, may have waited, but does not promise "
               "to.";
      case Doubt::OrderedUnseen:
        return " The program also orders its work by means that check does not follow.";
      case Doubt::MayBeNeighbour:
        return " The read is by a string function, such as strlen, which may start a little before "
               "the bytes that it was given.";
      case Doubt::DriverForgave:
        return " This driver allowed it; an older one may not.";
      default:
        return is_touch() && seen_.others.front().is_kernel
                   ? " The GPU changed these bytes meanwhile."
                   : "";
    }
  }

 private:
  bool is_touch() const {
    return !seen_.others.empty() && (seen_.kind == HazardKind::HostReadInFlight ||
                                     seen_.kind == HazardKind::HostWriteInFlight);
  }

  /// Nothing if the site is unknown.
  std::string at(const char* word, std::uint32_t site, const char* before,
                 const char* after) const {
    const std::string place = place_name(place_of(process_.sites[site]));
    return place.empty() ? "" : strf("{}{} {}{}", before, word, place, after);
  }

  std::string touches(const char* verb) const {
    return name_.empty() ? verb : strf("{}() {}", name_, verb);
  }

  std::string buffer() const {
    return strf(
        "a {} buffer ({}{})", seen_.registered ? "registered" : name_of(seen_.memory),
        format_bytes(seen_.buffer_bytes),
        at(seen_.registered ? "registered at" : "allocated at", seen_.buffer_site, ", ", ""));
  }

  std::string party(const Party& other) const {
    const std::string& name = process_.names[other.name];
    if (!other.is_kernel) {
      return (starts_with(name, "cuMemset") ? "the memset" : "the copy") +
             at(name == "cuGraphLaunch" ? "in the graph launched at" : "at", other.site, " ", "");
    }
    return (name.empty() ? "a kernel" : "kernel " + name) +
           at("launched at", other.site, ", ", ",");
  }

  std::vector<std::string> parties() const {
    std::vector<std::string> all;
    for (const Party& other : seen_.others) all.push_back(party(other));
    if (seen_.all_others > all.size())
      all.push_back(count_of(seen_.all_others - all.size(), "earlier kernel"));
    return all;
  }

  std::string holders() const { return join(parties(), " or "); }

  const Idiom& idiom() const {
    return idiom_of(process_.sites[seen_.others.empty() ? seen_.site : seen_.others.front().site]);
  }

  std::string wait_first() const {
    return strf("Nothing between the two waits for it. Synchronise that stream first: {}.",
                idiom().host_wait);
  }

  std::pair<std::string, std::string> managed_touch() const {
    const std::string when =
        seen_.others.empty() ? "the GPU has it" : holders() + " may be running";
    return {
        strf("{} {} while {}. On every Jetson before Thor that is a segmentation fault, even if "
             "no kernel uses the buffer.",
             touches("touches"), buffer(), when),
        "Synchronise first. If the kernel does not use the buffer, attach it to the host or to "
        "another stream beforehand, with cudaStreamAttachMemAsync, and nothing need wait."};
  }

  std::pair<std::string, std::string> attachment(const char* owner) const {
    const char* undefined = "On every Jetson before Thor the result is undefined, with no error.";
    if (!seen_.others.empty() && seen_.others.front().is_kernel) {
      return {strf("attaches {} to {} while {} may still use it. {}", buffer(), owner, holders(),
                   undefined),
              "Attach it in the kernel's own stream."};
    }
    return {strf("gives kernel {} {} that is attached to {}{}. {}", name_, buffer(), owner,
                 seen_.others.empty() ? "" : at("since", seen_.others.front().site, " ", ""),
                 undefined),
            "Call cudaStreamAttachMemAsync with cudaMemAttachGlobal before each launch."};
  }

  std::pair<std::string, std::string> wrong_context() const {
    const std::string other =
        seen_.other_context == 0 ? "none" : strf("context {}", seen_.other_context);
    return {strf("gives {} a stream of context {}, and {} has {}.{}", name_, seen_.stream_context,
                 starts_with(name_, "cuEventRecord") ? "the event" : "the calling thread", other,
                 seen_.result != 0 ? strf(" It failed with error {}.", seen_.result) : ""),
            "Use one context, and make it current on every thread with cuCtxSetCurrent before that "
            "thread's first CUDA call."};
  }

  std::pair<std::string, std::string> late_error() const {
    const char* name = gpu_fault_name(seen_.result);
    const std::string fault =
        strf("{} (error {})", name != nullptr ? name : "a fault", seen_.result);
    const bool is_culprit = seen_.others.size() == 1 && seen_.others.front().site == seen_.site &&
                            seen_.others.front().name == seen_.name;
    if (is_culprit) {
      return {strf("launches {}, which ends in {}. Later errors only echo it.", name_, fault),
              "Mend that kernel. compute-sanitizer finds the line inside it."};
    }
    std::string unfinished = join(parties(), " ");
    if (ends_with(unfinished, ",")) unfinished.pop_back();
    return {
        strf("{} is the first call to return {}. It only reports it, and later errors echo it.{}",
             name_, fault,
             unfinished.empty() ? "" : " Not yet waited for then: " + unfinished + "."),
        "Run again with --serialize to name the kernel that faults."};
  }

  const HazardSighting& seen_;
  const ProcessRecording& process_;
  const std::string& name_;
};

}  // namespace

CheckRow word_sighting(const HazardSighting& sighting, const ProcessRecording& process) {
  const SightingWords wording(sighting, process);
  const auto words = wording.words();
  CheckRow row;
  row.finding = name_of(sighting.kind);
  row.certainty = sighting.doubt == Doubt::None ? Certainty::Certain : Certainty::Possible;
  row.place = place_of(process.sites[sighting.site]);
  if (!sighting.others.empty()) row.other = place_of(process.sites[sighting.others.front().site]);
  row.count = sighting.count;
  row.message = words.first + wording.doubt();
  row.advice = words.second;
  return row;
}

}  // namespace jx
