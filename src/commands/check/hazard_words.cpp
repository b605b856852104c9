#include "commands/check/hazard_words.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "core/model/catalogue.hpp"
#include "core/model/gpu_faults.hpp"
#include "core/model/symbols.hpp"

namespace jx {
namespace {

Place place_of(const Site& site) {
  Place place{std::nullopt, std::nullopt, site.python ? site.function : short_name(site.function),
              site.module, site.text};
  if (!site.generated.empty()) place.generated = site.generated;
  if (site.file.empty()) return place;
  place.file = site.file;
  place.line = static_cast<int>(site.line);
  return place;
}

std::string kernel_phrase(const std::string& name) {
  return name.empty() ? "a kernel" : name == "cuGraphLaunch" ? "a graph" : "kernel " + name;
}

/// Gives the catalogue the facts of a sighting.
class SightingWords {
 public:
  SightingWords(const HazardSighting& sighting, const RecordedProcess& process)
      : seen_(sighting), process_(process), name_(short_name(process.names[sighting.name])) {}

  Finding words() const {
    // A load or a store has no name, and the line before the message is its subject.
    HazardFacts facts{name_.empty() ? "" : name_ + "()", buffer(), join(others(), " or ")};
    const char* variant = "";
    const bool after_kernel = !seen_.others.empty() && seen_.others.front().is_kernel;
    if (seen_.others.empty()) facts.other = "a kernel";
    if (is(HazardKind::HostAttachedUsedByGpu) || is(HazardKind::AttachedToAnotherStream)) {
      if (after_kernel) variant = "second";
      if (!after_kernel) facts.who = "kernel " + name_;
      if (!after_kernel) facts.other = "the call" + at(" at {}", earlier_site());
    } else if (is(HazardKind::UnorderedStreams)) {
      if (seen_.is_kernel) facts.who = own_kernel();
      if (starts_with(name_, "cuMemFree")) variant = "free";
    } else if (is(HazardKind::WrongContext)) {
      facts.detail = contexts();
    } else if (is(HazardKind::LateError)) {
      facts.fault = fault_phrase(seen_.result);
      if (!seen_.others.empty())
        facts.detail = strf(" Not yet waited for then: {}.", without_comma(join(others(), " ")));
      facts.detail += " Later errors only echo it.";
      if (seen_.others.size() == 1 && earlier_site() == seen_.site &&
          seen_.others.front().name == seen_.name) {
        variant = "culprit";
        facts.who = "launches " + name_ + ", which";
      }
    }
    return word_hazard(seen_.kind, variant, framework(), facts);
  }

  std::string doubt() const {
    switch (seen_.doubt) {
      case Doubt::Unchanged:
        return strf(
            " The GPU was not seen to change these bytes, so this is harmless if no kernel {} "
            "them.",
            is(HazardKind::HostReadInFlight) ? "writes" : "uses");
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
      case Doubt::StagedUpload:
        return " That copy had returned, but from pageable memory it does not wait for its last "
               "bytes to arrive.";
      case Doubt::MayUseAtomics:
        return " This is harmless if the kernels use atomics here, or wait for each other by a "
               "flag.";
      default:
        return seen_.doubt == Doubt::None && !seen_.others.empty() && seen_.others[0].is_kernel &&
                       (is(HazardKind::HostReadInFlight) || is(HazardKind::HostWriteInFlight))
                   ? " The GPU changed these bytes meanwhile."
                   : "";
    }
  }

 private:
  bool is(HazardKind kind) const { return seen_.kind == kind; }
  bool is_engine(std::uint32_t site) const { return is_tensorrt(process_.sites[site].library); }
  std::string own_kernel() const {
    return is_engine(seen_.site) ? "the TensorRT engine" : kernel_phrase(name_);
  }
  std::uint32_t earlier_site() const { return seen_.others.empty() ? 0 : seen_.others[0].site; }

  /// The earlier work's stream is the one to wait for, so its library goes first.
  Framework framework() const {
    const Site& later = process_.sites[seen_.site];
    const Site& enqueuer = seen_.others.empty() ? later : process_.sites[earlier_site()];
    const Framework own = framework_of(later.python, later.library);
    if (borrows_streams(enqueuer.library) && own != Framework::Cuda) return own;
    return framework_at(enqueuer, process_.sites);
  }

  static std::string without_comma(const std::string& text) {
    return text.substr(0, text.size() - (ends_with(text, ",") ? 1 : 0));
  }

  /// The pattern with the site's place in it, or nothing if the site is unknown.
  std::string at(const char* pattern, std::uint32_t site) const {
    const std::string place = place_name(place_of(process_.sites[site]));
    return place.empty() ? "" : strf(pattern, place);
  }

  std::string buffer() const {
    if (seen_.memory == MemoryKind::Array)
      return "a CUDA array" + at(" (from {})", seen_.buffer_site);
    return strf(
        "a {} buffer ({}{})", seen_.registered ? "registered" : name_of(seen_.memory),
        format_bytes(seen_.buffer_bytes),
        at(seen_.registered ? ", registered at {}" : ", allocated at {}", seen_.buffer_site));
  }

  std::string other(const EarlierCall& call) const {
    const std::string name = short_name(process_.names[call.name]);
    if (call.is_kernel && is_engine(call.site))
      return "the TensorRT engine" + at(", enqueued at {},", call.site);
    if (call.is_kernel) return kernel_phrase(name) + at(", launched at {},", call.site);
    return (starts_with(name, "cuMemset") ? "the memset" : "the copy") +
           at(name == "cuGraphLaunch" ? " in the graph launched at {}" : " at {}", call.site);
  }

  std::vector<std::string> others() const {
    std::vector<std::string> all;
    for (const EarlierCall& call : seen_.others) all.push_back(other(call));
    if (seen_.all_others > all.size())
      all.push_back(count_of(seen_.all_others - all.size(), "earlier kernel"));
    return all;
  }

  std::string contexts() const {
    return strf("the stream has context {}, and {} has {}{}", seen_.stream_context,
                starts_with(name_, "cuEventRecord") ? "the event" : "the calling thread",
                seen_.other_context == 0 ? "none" : strf("context {}", seen_.other_context),
                seen_.result != 0 ? strf(". It failed with error {}", seen_.result) : "");
  }

  const HazardSighting& seen_;
  const RecordedProcess& process_;
  std::string name_;
};

}  // namespace

CheckRow word_sighting(const HazardSighting& sighting, const RecordedProcess& process) {
  const SightingWords wording(sighting, process);
  const Finding words = wording.words();
  CheckRow row;
  row.finding = words.id;
  row.certainty = sighting.doubt == Doubt::None ? Certainty::Certain : Certainty::Possible;
  row.place = place_of(process.sites[sighting.site]);
  if (!sighting.others.empty()) row.other = place_of(process.sites[sighting.others.front().site]);
  row.count = sighting.count;
  row.message = words.message + wording.doubt();
  row.advice = words.advice;
  return row;
}

}  // namespace jx
