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

Id tag_of(std::uint32_t site, std::uint32_t name) {
  return Id{name} << 32U | site;
}

Party party_of(Id tag, bool is_kernel) {
  return {static_cast<std::uint32_t>(tag), static_cast<std::uint32_t>(tag >> 32U), is_kernel};
}

void Judge::note_unseen_ordering(bool host_too) {
  streams_ordered_unseen_ = true;
  host_ordered_unseen_ = host_ordered_unseen_ || host_too;
  if (host_too) ledger_.count(Counted::UnseenOrdering);
}

Doubt Judge::doubt_about(const Hold& earlier, bool is_hosts) const {
  if (earlier.serial <= last_free_) return Doubt::AfterFree;
  if (is_hosts && host_functions_.is_due_before(earlier.serial)) return Doubt::BehindHostFunction;
  return (is_hosts ? host_ordered_unseen_ : streams_ordered_unseen_) ? Doubt::OrderedUnseen
                                                                     : Doubt::None;
}

HazardSighting Judge::describe(HazardKind kind, Id tag, Id buffer, std::vector<Hold> others) const {
  HazardSighting sighting{kind, Doubt::None, party_of(tag).site, party_of(tag).name};
  std::sort(others.begin(), others.end(),
            [](const Hold& a, const Hold& b) { return a.serial > b.serial; });
  sighting.all_others = others.size();
  others.resize(std::min(others.size(), HazardSighting::kMostParties));
  for (const Hold& hold : others) sighting.others.push_back(party_of(hold.site, hold.is_kernel));
  if (const Allocation* allocation = space_.find(buffer)) {
    sighting.memory = allocation->memory;
    sighting.registered = allocation->registered;
    sighting.buffer_bytes = allocation->range.size();
    sighting.buffer_site = allocation->origin.site;
  }
  return sighting;
}

bool Judge::judge_touch(const Touch& touch, const std::vector<Hazard>& hazards) {
  std::vector<Hold> running;
  std::vector<Hold> copies;
  std::vector<Hold> kernels;
  for (const Hazard& hazard : hazards) {
    const bool by_board = hazard.kind == HazardKind::ManagedTouchedWhileBusy;
    (by_board ? running : hazard.earlier.is_kernel ? kernels : copies).push_back(hazard.earlier);
  }
  const auto report = [&](HazardKind kind, const Hold& hold) {
    HazardSighting sighting = describe(kind, touch.tag, touch.buffer->id(), {hold});
    sighting.doubt = doubt_about(hold, true);
    if (!hold.is_kernel && !covers_slack(hold.access, touch))
      sighting.doubt = Doubt::MayBeNeighbour;
    return ledger_.report(sighting, hold.serial);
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
  HazardSighting sighting = describe(kind_of(touch), touch.tag, buffer, kernels);
  // Any of them may have made the change, so none may be one that a free has waited for.
  for (const Hold& kernel : kernels) {
    sighting.doubt = std::max(sighting.doubt, doubt_about(kernel, true));
  }
  if (touch.buffer->is_shared) sighting.doubt = std::max(sighting.doubt, Doubt::OthersWrite);
  if (touch.slack > 0) sighting.doubt = Doubt::MayBeNeighbour;
  if (sighting.doubt != Doubt::None) return ledger_.report(sighting, latest.serial);
  sighting.doubt = Doubt::Unchanged;
  const bool changed = touch.changed
                           ? *touch.changed
                           : evidence_.first_change(buffer, touch.range) < touch.range.end;
  if (changed) sighting.doubt = Doubt::None;
  if (ledger_.report(sighting, latest.serial)) return true;
  if (touch.writes) {
    ledger_.count(Counted::Uncompared);  // a later change may be the CPU's own
  } else {
    evidence_.suspect(buffer, touch.range.within(guarded_part(*touch.buffer)), sighting, false);
  }
  return false;
}

void Judge::judge_work(const Record& record, const Operation* operation,
                       const std::vector<Hazard>& hazards) {
  for (const Hazard& hazard : hazards) {
    if (hazard.kind == HazardKind::UnorderedStreams) {
      // What a kernel does with a buffer is unknown.
      if (record.call != Call::Copy || hazard.earlier.is_kernel) continue;
      HazardSighting sighting = describe(hazard.kind, record.site, hazard.buffer, {hazard.earlier});
      sighting.doubt = doubt_about(hazard.earlier, false);
      ledger_.report(sighting, record.serial);
    } else if (hazard.kind != HazardKind::WrongContext) {
      judge_parameter(record, operation, hazard);
    }
  }
}

/// A buffer that the work may not use. A structure may carry a pointer that its kernel ignores.
void Judge::judge_parameter(const Record& record, const Operation* kernel, const Hazard& hazard) {
  std::vector<Hold> others;
  if (hazard.other_site != 0) others.push_back({{}, hazard.other_site, kernel == nullptr, {}});
  HazardSighting sighting = describe(hazard.kind, record.site, hazard.buffer, others);
  const bool is_used = record.call == Call::Copy ||
                       (kernel != nullptr && space_.is_given_outright(*kernel, hazard.buffer));
  if (!is_used) sighting.doubt = Doubt::MayBeUnused;
  if (ledger_.report(sighting, record.serial) || kernel == nullptr) return;
  const AddressRange part = guarded_part(*space_.find(hazard.buffer));
  if (!part.empty()) evidence_.suspect(hazard.buffer, part, sighting, true);
}

}  // namespace jx
