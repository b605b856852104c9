#include "guest/watch/watcher.hpp"

namespace jx {
namespace {

DeviceTraits traits_with(bool managed_is_exclusive) {
  DeviceTraits traits;
  traits.concurrent_managed_access = !managed_is_exclusive;
  return traits;
}

Protection protection_for(const Access& access) {
  return access.writes ? Protection::Closed : Protection::ReadOnly;
}

Record record_of(Call call, const Origin& origin, std::uint32_t name = 0) {
  return {call, tag_of(origin.site, name), origin.context, origin.stream};
}

/// A host function is an event that the host waits for as it starts. No handle is this small.
Record function_record(Call call, const Origin& origin, Id number) {
  Record record = record_of(call, origin);
  record.event = number + 1;
  return record;
}

}  // namespace

Watcher::Watcher(bool managed_is_exclusive, Publisher& publisher, Budget budget)
    : rules_(traits_with(managed_is_exclusive)),
      budget_(budget),
      ledger_(publisher),
      managed_is_exclusive_(managed_is_exclusive) {
  Record elsewhere{Call::Allocate};
  elsewhere.buffer = AddressSpace::kUnknownOnDevice;
  rules_.apply(elsewhere);
}

void Watcher::allocate(const Allocation& allocation) {
  // A frame may be mapped again and again. Other memory there went without our seeing it.
  if (allocation.resource != 0 && space_.find(allocation.id()) != nullptr) return;
  free(allocation.id());
  space_.add(allocation);
  Record record = record_of(Call::Allocate, allocation.origin);
  record.buffer = allocation.id();
  record.memory = allocation.memory;
  record.attachment = allocation.attachment;
  rules_.apply(record);
  context_numbers_.emplace(allocation.origin.context, context_numbers_.size());
  if (!allocation.is_host_visible()) return;

  filter_.add(allocation.range);
  ledger_.count(Counted::Buffers);
  const AddressRange part = guarded_part(allocation);
  if (allocation.pages == Allocation::Pages::Drivers) {
    ledger_.count(Counted::DriversBuffers);
  } else if (allocation.pages == Allocation::Pages::Untouchable) {
    ledger_.count(Counted::UnguardedBuffers);
  } else if (part.size() < allocation.range.size()) {
    ledger_.count(Counted::EdgePages);
  }
  if (allocation.memory == MemoryKind::Managed && managed_is_exclusive_) {
    managed_shut_[allocation.id()] = false;
    guard_managed(false);
  }
}

void Watcher::free(Id buffer) {
  const Allocation* allocation = space_.find(buffer);
  if (allocation == nullptr) return;
  evidence_.conclude(buffer);
  evidence_.forget(buffer);
  Record record{Call::Free};
  record.buffer = buffer;
  apply(record);
  guard_managed(false);
  managed_shut_.erase(buffer);
  attached_streams_.erase(buffer);
  if (allocation->is_host_visible()) filter_.remove(allocation->range);
  space_.remove(buffer);
}

AddressRange Watcher::pages_of(const Access& access) const {
  const Allocation* buffer = access.bytes == 0 ? nullptr : space_.find(access.buffer);
  if (buffer == nullptr) return {};
  return AddressRange::of(buffer->id() + access.offset, access.bytes).within(guarded_part(*buffer));
}

bool Watcher::is_held_by_kernel(Id buffer) const {
  const std::vector<Hold>& holds = rules_.holds().on(buffer);
  return std::any_of(holds.begin(), holds.end(), [](const Hold& hold) { return hold.is_kernel; });
}

Effects Watcher::apply(const Record& record) {
  Effects effects = rules_.apply(record);
  if (record.call == Call::Launch || record.call == Call::Copy) {
    const Position position{record.stream, rules_.order().enqueued(record.stream)};
    for (const Access& access : record.accesses) {
      if (access.writes && !pages_of(access).empty())
        evidence_.note_writer(access.buffer, position);
    }
  }
  follow(effects);
  return effects;
}

void Watcher::follow(const Effects& effects) {
  // A blocking copy gains and releases its holds at once, and then no page need change.
  std::vector<Hold> released = effects.released;
  for (const Hold& hold : effects.gained) {
    const auto twin = std::find_if(released.begin(), released.end(), [&](const Hold& other) {
      return other.serial == hold.serial && other.access.buffer == hold.access.buffer &&
             other.access.writes == hold.access.writes;
    });
    if (twin != released.end()) {
      released.erase(twin);
    } else {
      ledger_.count(Counted::SharedPages,
                    guard_.claim(pages_of(hold.access), protection_for(hold.access)));
    }
  }
  // While the pages are still sealed.
  const std::vector<Id> passed = evidence_.after_wait(rules_.order());
  for (const Hold& hold : released)
    guard_.unclaim(pages_of(hold.access), protection_for(hold.access));
  for (const Id buffer : passed) {
    if (is_held_by_kernel(buffer))
      evidence_.take_baseline(buffer, guarded_part(*space_.find(buffer)));
  }
}

void Watcher::guard_managed(bool rearm) {
  for (auto& managed : managed_shut_) {
    const bool shut = rules_.shuts_out_host(managed.first);
    if (!shut && !managed.second) continue;
    const AddressRange part = guarded_part(*space_.find(managed.first));
    if (shut && !managed.second) guard_.claim(part, Protection::Closed);
    if (shut && rearm) guard_.rearm(part);
    if (!shut) guard_.unclaim(part, Protection::Closed);
    managed.second = shut;
  }
}

void Watcher::take_back_from_prefetches() {
  const auto ended = std::partition(prefetches_.begin(), prefetches_.end(), [&](const auto& lent) {
    return !rules_.order().has_ended(lent.first);
  });
  for (auto lent = ended; lent != prefetches_.end(); ++lent) {
    guard_.take_back(lent->second, Protection::Open);
  }
  prefetches_.erase(ended, prefetches_.end());
}

void Watcher::know_stream(const Origin& origin, StreamKind kind) {
  if (rules_.order().context_of(origin.stream) != 0) return;
  Record record = record_of(Call::CreateStream, origin);
  record.stream_kind = kind;
  order(record);
}

void Watcher::order(const Record& record) {
  context_numbers_.emplace(record.context, context_numbers_.size());
  apply(record);
  guard_managed(false);
  take_back_from_prefetches();
}

std::vector<AddressRange> Watcher::prepare(const Operations& operations) {
  // Any work may write any buffer, through a pointer that we cannot see.
  conclude();
  std::vector<AddressRange> prepared;
  for (const Operation& operation : operations) {
    if (operation.kind != Operation::Kind::Kernel) continue;
    for (const Access& access : space_.accesses_of(operation)) {
      const AddressRange pages = pages_of(access);
      if (pages.empty()) continue;
      guard_.claim(pages, Protection::ReadOnly);
      prepared.push_back(pages);
      evidence_.take_baseline(access.buffer, pages);
    }
  }
  return prepared;
}

void Watcher::abandon(const std::vector<AddressRange>& prepared) {
  for (const AddressRange pages : prepared) guard_.unclaim(pages, Protection::ReadOnly);
}

void Watcher::check_refused(const Origin& origin, const Operations& copies) {
  for (const Operation& copy : copies) {
    const Record record = record_of(Call::Copy, origin, copy.name);
    for (const Access& access : space_.accesses_of(copy)) {
      if (!access.flat) continue;
      ledger_.report(
          judge_.describe(HazardKind::ArrayHandleAsPointer, record.site, access.buffer, {}),
          ++serial_);
    }
  }
}

bool Watcher::enqueue(const Origin& origin, const Operations& operations,
                      const std::vector<AddressRange>& prepared) {
  bool holds_guarded = false;
  for (const Operation& operation : operations) {
    const bool is_kernel = operation.kind == Operation::Kind::Kernel;
    Record record = record_of(is_kernel ? Call::Launch : Call::Copy, origin, operation.name);
    record.accesses = space_.accesses_of(operation);
    record.synchronous = operation.synchronous;
    record.serial = ++serial_;
    const Effects effects = apply(record);
    bool reaches_host = false;
    for (const Access& access : record.accesses) {
      guard_.rearm(pages_of(access));
      holds_guarded = holds_guarded || (is_kernel && !pages_of(access).empty());
      const Allocation* buffer = space_.find(access.buffer);
      reaches_host = reaches_host || access.buffer == AddressSpace::kPageable ||
                     (buffer != nullptr && buffer->is_host_visible());
    }
    judge_.judge_work(record, &operation, effects.hazards);
    if (is_kernel) ledger_.count(Counted::Kernels);
    if (operation.is_partial) ledger_.count(Counted::UnreadWork);
    if (!is_kernel && reaches_host && !operation.is_memset) ledger_.count(Counted::Transfers);
  }
  guard_managed(true);
  take_back_from_prefetches();
  abandon(prepared);
  ledger_.count(Counted::Refusals, guard_.take_failures());
  return holds_guarded;
}

void Watcher::attach(const Origin& origin, std::uint32_t name, Address address,
                     Attachment attachment) {
  const Allocation* buffer = space_.containing(address);
  if (buffer == nullptr) return;
  Record record = record_of(Call::Attach, origin, name);
  record.buffer = buffer->id();
  record.attachment = attachment;
  record.serial = ++serial_;
  attached_streams_[record.buffer] = attachment == Attachment::Single ? origin.stream : 0;
  judge_.judge_work(record, nullptr, apply(record).hazards);
  guard_managed(false);
}

void Watcher::destroy_stream(Id stream) {
  for (const auto& attached : attached_streams_) {
    if (stream == 0 || attached.second != stream) continue;
    // It takes effect once the stream's work has ended, which nobody can wait for any more.
    Record record = record_of(Call::Allocate, space_.find(attached.first)->origin);
    record.buffer = attached.first;
    record.memory = MemoryKind::Managed;
    rules_.apply(record);
  }
  guard_managed(false);
}

void Watcher::lend_to_prefetch(const Origin& origin, AddressRange range) {
  const Allocation* buffer = space_.containing(range.begin);
  if (buffer == nullptr) return;
  apply(record_of(Call::WaitEvent, origin));  // for no event, so it only takes a place
  const Position position{origin.stream, rules_.order().enqueued(origin.stream)};
  range = range.within(guarded_part(*buffer));
  ledger_.count(Counted::Excused);
  for (auto& lent : prefetches_) {
    if (lent.first.stream != origin.stream || lent.second.begin != range.begin ||
        lent.second.end != range.end) {
      continue;
    }
    lent.first = position;
    return;
  }
  guard_.lend(range, Protection::Open);
  prefetches_.emplace_back(position, range);
}

Id Watcher::add_host_function(const Origin& origin) {
  const Id number = host_functions_.add(++serial_);
  apply(function_record(Call::RecordEvent, origin, number));
  return number;
}

void Watcher::begin_host_function(Id number) {
  host_functions_.begin(number);
  order(function_record(Call::SyncEvent, {}, number));
}

void Watcher::end_host_function(Id number) {
  host_functions_.end(number);
  guard_.rearm_all();
}

void Watcher::report_contexts(const Record& record, std::uint32_t result) {
  const auto contexts = rules_.mixes_contexts(record);
  if (!contexts) return;
  HazardSighting sighting = judge_.describe(HazardKind::WrongContext, record.site, 0, {});
  sighting.result = result;
  if (result == 0) sighting.doubt = Doubt::DriverForgave;
  const auto number_of = [&](Id context) {
    return context_numbers_.emplace(context, context_numbers_.size()).first->second;
  };
  sighting.stream_context = number_of(contexts->of_stream);
  sighting.other_context = number_of(contexts->other);
  ledger_.report(sighting, ++serial_);
}

void Watcher::report_gpu_fault(const Origin& call, std::uint32_t name, std::uint32_t result,
                               bool is_culprit) {
  const Id tag = tag_of(call.site, name);
  if (!std::exchange(has_faulted_, true)) {
    const std::vector<Hold> suspects =
        is_culprit ? std::vector<Hold>{{{}, tag, true, {}}} : rules_.holds().running_kernels();
    for (const Hold& kernel : suspects) {
      ledger_.confirm_at(HazardKind::ArrayHandleAsPointer, party_of(kernel.site));
    }
    HazardSighting sighting = judge_.describe(HazardKind::LateError, tag, 0, suspects);
    sighting.result = result;
    ledger_.report(sighting, ++serial_);
  }
  // Nothing runs in that context any more, and no sync will ever succeed to say so.
  order(record_of(Call::SyncDevice, call));
}

std::vector<Id> Watcher::streams_in_question() {
  std::vector<Id> streams;
  for (const Id buffer : evidence_.suspected_buffers()) {
    if (budget_.is_spent()) break;
    for (const Hold& hold : rules_.holds().on(buffer)) {
      if (hold.is_kernel) streams.push_back(hold.position.stream);
    }
  }
  return streams;
}

void Watcher::conclude() {
  for (const Id buffer : evidence_.suspected_buffers()) evidence_.conclude(buffer);
}

std::vector<Hazard> Watcher::hazards_of(const Touch& touch, std::uint64_t latest) {
  Record record{Call::HostAccess, touch.tag};
  record.accesses = {{touch.buffer->id(), touch.range.begin - touch.buffer->id(),
                      touch.range.size(), touch.writes}};
  std::vector<Hazard> hazards = rules_.apply(record).hazards;
  // Work behind a host function cannot start until that returns, and it may have other threads
  // help.
  const auto excused = std::remove_if(hazards.begin(), hazards.end(), [&](const Hazard& hazard) {
    return hazard.earlier.serial > latest || host_functions_.runs_before(hazard.earlier.serial);
  });
  hazards.erase(excused, hazards.end());
  return hazards;
}

}  // namespace jx
