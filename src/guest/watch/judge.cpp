#include "guest/watch/judge.hpp"

namespace jx {
namespace {

HazardKind kind_of(const Touch& touch) {
  return touch.writes ? HazardKind::HostWriteInFlight : HazardKind::HostReadInFlight;
}

const Hold& latest_of(const std::vector<Hold>& holds) {
  return *std::max_element(holds.begin(), holds.end(),
                           [](const Hold& a, const Hold& b) { return a.serial < b.serial; });
}

/// Whether the copy holds whichever bytes the program meant.
bool covers_slack(const Access& copy, const Touch& touch) {
  const AddressRange meant =
      AddressRange::of(touch.range.begin, touch.slack).within(touch.buffer->range);
  return meant.empty() || (copy.pitch == 0 && meant.end <= copy.buffer + copy.offset + copy.bytes);
}

}  // namespace

void Judge::note_unseen_ordering(bool host_too) {
  streams_ordered_unseen_ = true;
  host_ordered_unseen_ = host_ordered_unseen_ || host_too;
}

Doubt Judge::doubt_about(const Hold& earlier, bool is_hosts) const {
  if (earlier.serial <= last_free_) return Doubt::AfterFree;
  if (is_hosts && host_functions_.is_due_before(earlier.serial)) return Doubt::BehindHostFunction;
  return (is_hosts ? host_ordered_unseen_ : streams_ordered_unseen_) ? Doubt::OrderedUnseen
                                                                     : Doubt::None;
}

HazardSighting Judge::describe(HazardKind kind, const EarlierCall& by, Id buffer,
                               std::vector<Hold> others) const {
  HazardSighting sighting{kind, Doubt::None, by.site, by.name};
  std::sort(others.begin(), others.end(),
            [](const Hold& a, const Hold& b) { return a.serial > b.serial; });
  sighting.all_others = others.size();
  others.resize(std::min(others.size(), HazardSighting::kMostOthers));
  for (const Hold& hold : others) sighting.others.push_back(hold.by);
  if (const Allocation* allocation = space_.find(buffer)) {
    sighting.memory = allocation->memory;
    sighting.registered = allocation->registered;
    sighting.buffer_bytes = allocation->range.size();
    sighting.buffer_site = allocation->site;
  }
  return sighting;
}

bool Judge::judge_touch(const Touch& touch, const std::vector<Hazard>& hazards) {
  std::vector<Hold> running;
  std::vector<Hold> copies;
  std::vector<Hold> kernels;
  for (const Hazard& hazard : hazards) {
    const bool by_board = hazard.kind == HazardKind::ManagedTouchedWhileBusy;
    (by_board ? running : hazard.earlier.by.is_kernel ? kernels : copies).push_back(hazard.earlier);
  }
  const auto report = [&](HazardKind kind, const Hold& hold) {
    HazardSighting sighting = describe(kind, touch.by, touch.buffer->id(), {hold});
    sighting.doubt = doubt_about(hold, true);
    if (!hold.by.is_kernel && !covers_slack(hold.access, touch))
      sighting.doubt = Doubt::MayBeNeighbour;
    return log_.report(sighting, hold.serial);
  };
  if (!running.empty()) return report(HazardKind::ManagedTouchedWhileBusy, latest_of(running));
  // Where a copy holds the bytes too, a change says nothing about the kernels.
  if (copies.empty()) return judge_against_kernels(touch, kernels);
  bool certain = false;
  for (const Hold& copy : copies) certain = report(kind_of(touch), copy) || certain;
  return certain;
}

bool Judge::judge_against_kernels(const Touch& touch, const std::vector<Hold>& kernels) {
  const Id buffer = touch.buffer->id();
  const Hold& latest = latest_of(kernels);
  HazardSighting sighting = describe(kind_of(touch), touch.by, buffer, kernels);
  // Any of them may have made the change, so none may be one that a free has waited for.
  for (const Hold& kernel : kernels) {
    sighting.doubt = std::max(sighting.doubt, doubt_about(kernel, true));
  }
  if (touch.buffer->is_shared) sighting.doubt = std::max(sighting.doubt, Doubt::OthersWrite);
  if (touch.slack > 0) sighting.doubt = Doubt::MayBeNeighbour;
  if (sighting.doubt != Doubt::None) return log_.report(sighting, latest.serial);
  sighting.doubt = Doubt::Unchanged;
  const bool changed =
      touch.changed ? *touch.changed : changes_.first_change(buffer, touch.range) < touch.range.end;
  if (changed) sighting.doubt = Doubt::None;
  if (log_.report(sighting, latest.serial)) return true;
  if (touch.writes) {
    log_.count(Counted::Uncompared);  // a later change may be the CPU's own
  } else {
    changes_.compare_later(buffer, touch.range.within(guarded_part(*touch.buffer)), sighting,
                           false);
  }
  return false;
}

void Judge::judge_race(const Hold& later, const Hold& earlier, bool may_use_atomics) {
  // The program cannot order the uses of a handle's own memory, and a kernel often ignores it.
  const Allocation* buffer = space_.find(later.access.buffer);
  if (buffer != nullptr && buffer->is_librarys) return log_.count(Counted::UnprovenPointers);
  HazardSighting sighting =
      describe(HazardKind::UnorderedStreams, later.by, later.access.buffer, {earlier});
  sighting.is_kernel = later.by.is_kernel;
  sighting.doubt = may_use_atomics ? Doubt::MayUseAtomics : doubt_about(earlier, false);
  if (!earlier.by.is_kernel && staged_uploads_.count(earlier.by.site) != 0)
    sighting.doubt = Doubt::StagedUpload;
  if (with_host_functions_.count(later.position.stream) != 0 &&
      host_functions_.is_due_before(later.serial))
    sighting.doubt = Doubt::BehindHostFunction;
  log_.report(sighting, later.serial);
}

void Judge::judge_work(const Call& call, const Operation* operation,
                       const std::vector<Hazard>& hazards) {
  for (const Hazard& hazard : hazards) {
    if (hazard.kind == HazardKind::UnorderedStreams) {
      // A kernel's hold is on a whole buffer. StreamRaces knows what it does there.
      if (call.kind != CallKind::Copy || hazard.earlier.by.is_kernel) continue;
      judge_race({{}, {call.site, call.name}, {hazard.buffer}, call.serial}, hazard.earlier, false);
    } else if (hazard.kind != HazardKind::WrongContext) {
      judge_parameter(call, operation, hazard);
    }
  }
}

/// A buffer that the work may not use. A structure may carry a pointer that its kernel ignores.
void Judge::judge_parameter(const Call& call, const Operation* kernel, const Hazard& hazard) {
  std::vector<Hold> others;
  if (hazard.earlier.by.site != 0) others.push_back(hazard.earlier);
  HazardSighting sighting = describe(hazard.kind, {call.site, call.name}, hazard.buffer, others);
  const bool is_used = call.kind == CallKind::Copy ||
                       (kernel != nullptr && space_.is_given_outright(*kernel, hazard.buffer));
  if (!is_used) sighting.doubt = Doubt::MayBeUnused;
  if (log_.report(sighting, call.serial) || kernel == nullptr) return;
  const AddressRange part = guarded_part(*space_.find(hazard.buffer));
  if (!part.empty()) changes_.compare_later(hazard.buffer, part, sighting, true);
}

}  // namespace jx
