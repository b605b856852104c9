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

/// A call of another kind, made at the same place and in the same stream.
Call as_kind(const Call& call, CallKind kind, Id event = 0) {
  return {kind, call.site, call.context, call.stream, event, call.flags, call.thread, call.name};
}

Call allocation_call(const Allocation& allocation) {
  Call call{CallKind::Allocate, allocation.site, allocation.context};
  call.buffer = allocation.id();
  call.memory = allocation.memory;
  call.attachment = allocation.attachment;
  return call;
}

/// Where the GPU finds the buffer, if that is another address.
AddressRange alias_of(const Allocation& buffer) {
  return AddressRange::of(buffer.on_device, buffer.on_device != 0 ? buffer.range.size() : 0);
}

/// A host function is an event that the host waits for as it starts. No handle is this small.
Id event_of_function(Id number) {
  return number + 1;
}

}  // namespace

Watcher::Watcher(bool managed_is_exclusive, Publisher& publisher, TimeBudget budget)
    : graph_(traits_with(managed_is_exclusive)),
      budget_(budget),
      log_(publisher),
      managed_is_exclusive_(managed_is_exclusive) {
  graph_.add(allocation_call({AddressRange::of(AddressSpace::kUnknownOnDevice, 0)}));
}

void Watcher::allocate(Allocation allocation) {
  // A frame may be mapped again and again. Other memory there went without our seeing it.
  if (allocation.resource != 0 && space_.find(allocation.id()) != nullptr) return;
  free(allocation.id());
  allocation.made_at = serial_ + 1;
  space_.add(allocation);
  races_.note_allocation(allocation);
  graph_.add(allocation_call(allocation));
  if (!allocation.is_host_visible()) return;

  held_.note_neighbour(allocation.range);
  filter_.add(allocation.range);
  filter_.add(alias_of(allocation));
  log_.count(Counted::Buffers);
  const AddressRange part = guarded_part(allocation);
  if (allocation.pages == Allocation::Pages::Drivers) {
    log_.count(Counted::DriversBuffers);
  } else if (allocation.pages == Allocation::Pages::Untouchable) {
    log_.count(Counted::UnguardedBuffers);
  } else if (part.size() < allocation.range.size()) {
    log_.count(Counted::EdgePages);
  }
  if (allocation.memory == MemoryKind::Managed && managed_is_exclusive_) {
    managed_shut_[allocation.id()] = false;
    guard_managed(false);
  }
}

void Watcher::free(Id buffer) {
  const Allocation* allocation = space_.find(buffer);
  if (allocation == nullptr) return;
  changes_.end_comparisons(buffer);
  changes_.forget(buffer);
  races_.forget(buffer);
  Call call{CallKind::Free};
  call.buffer = buffer;
  apply(call);
  guard_managed(false);
  managed_shut_.erase(buffer);
  attached_streams_.erase(buffer);
  if (allocation->is_host_visible()) {
    filter_.remove(allocation->range);
    filter_.remove(alias_of(*allocation));
  }
  const AddressRange range = allocation->range;
  space_.remove(buffer);
  held_.note_neighbour(range);
}

void Watcher::free_in_stream(const Call& call, Id buffer) {
  const Allocation* allocation = space_.find(buffer);
  if (allocation != nullptr) {
    Call turn = as_kind(call, CallKind::WaitEvent);
    turn.serial = ++serial_;
    races_.add_free(turn, apply(turn).position, *allocation);
  }
  free(buffer);
}

void Watcher::unmap(AddressRange range) {
  if (const Allocation* reservation = space_.containing(range.begin))
    races_.forget(reservation->id(), range);
  space_.unmap(range);
}

std::vector<Position> Watcher::work_beside(const Call& call) const {
  const Id stream = RunGraph::stream_of(call);
  return races_.work_beside(stream, graph_.order().stream_frontier(stream));
}

AddressRange Watcher::pages_of(const Access& access) const {
  const Allocation* buffer = access.bytes == 0 ? nullptr : space_.find(access.buffer);
  if (buffer == nullptr) return {};
  return AddressRange::of(buffer->id() + access.offset, access.bytes).within(guarded_part(*buffer));
}

std::vector<Id> Watcher::streams_of_kernels_holding(Id buffer) const {
  std::vector<Id> streams;
  // A kernel holds a buffer up to its end, so one byte finds it.
  const std::uint64_t last = space_.find(buffer)->range.size() - 1;
  for (const Hold& hold : graph_.rules().holds().in_conflict_with({buffer, last, 1, true})) {
    if (hold.by.is_kernel) streams.push_back(hold.position.stream);
  }
  return streams;
}

Effects Watcher::apply(const Call& call) {
  Effects effects = graph_.add(call);
  for (const Access& access : call.accesses) {
    if (access.writes && !pages_of(access).empty())
      changes_.note_writer(access.buffer, effects.position);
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
      held_.claim(hold.access, protection_for(hold.access));
    }
  }
  // While the pages are still sealed.
  const std::set<Id> passed = changes_.after_wait(graph_.order());
  for (const Hold& hold : released) held_.unclaim(hold.access, protection_for(hold.access));
  for (const Id buffer : passed) {
    if (!streams_of_kernels_holding(buffer).empty())
      changes_.take_baseline(buffer, guarded_part(*space_.find(buffer)));
  }
}

void Watcher::guard_managed(bool rearm) {
  for (auto& managed : managed_shut_) {
    const bool shut = graph_.rules().shuts_out_host(managed.first);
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
    return !graph_.order().has_ended(lent.first);
  });
  for (auto lent = ended; lent != prefetches_.end(); ++lent) {
    guard_.take_back(lent->second, Protection::Open);
  }
  prefetches_.erase(ended, prefetches_.end());
}

void Watcher::order(const Call& call) {
  apply(call);
  guard_managed(false);
  take_back_from_prefetches();
}

std::vector<Access> Watcher::prepare(const Operations& operations) {
  // Any work may write any buffer, through a pointer that we cannot see.
  end_comparisons();
  std::vector<Access> prepared;
  for (const Operation& operation : operations) {
    if (operation.kind != Operation::Kind::Kernel) continue;
    for (const Access& access : space_.accesses_of(operation)) {
      if (pages_of(access).empty()) continue;
      held_.claim(access, Protection::ReadOnly);
      prepared.push_back(access);
      changes_.take_baseline(access.buffer, guarded_part(*space_.find(access.buffer)));
    }
  }
  return prepared;
}

void Watcher::abandon(const std::vector<Access>& prepared) {
  for (const Access& access : prepared) held_.unclaim(access, Protection::ReadOnly);
}

void Watcher::check_refused(const Call& call, const Operations& copies) {
  for (const Operation& copy : copies) {
    for (const Access& access : space_.accesses_of(copy)) {
      if (!access.flat) continue;
      log_.report(judge_.describe(HazardKind::ArrayHandleAsPointer, {call.site, copy.name},
                                  access.buffer, {}),
                  ++serial_);
    }
  }
}

bool Watcher::enqueue(const Call& call, const Operations& operations,
                      const std::vector<Access>& prepared, const WorkNotes& notes) {
  bool holds_guarded = false;
  Position position;
  for (const Operation& operation : operations) {
    const bool is_kernel = operation.kind == Operation::Kind::Kernel;
    Call part = as_kind(call, is_kernel ? CallKind::Launch : CallKind::Copy);
    part.name = operation.name;
    part.accesses = space_.accesses_of(operation);
    part.serial = ++serial_;
    const Effects effects = apply(part);
    position = effects.position;
    if (graph_.rules().wait_of(part) == CopyWait::StreamThenStaging)
      judge_.note_staged_upload(call.site);
    bool reaches_host = false;
    for (const Access& access : part.accesses) {
      guard_.rearm(pages_of(access));
      holds_guarded = holds_guarded || (is_kernel && !pages_of(access).empty());
      const Allocation* buffer = space_.find(access.buffer);
      reaches_host = reaches_host || access.buffer == AddressSpace::kPageable ||
                     (buffer != nullptr && buffer->is_host_visible());
    }
    judge_.judge_work(part, &operation, effects.hazards);
    if (is_kernel) log_.count(Counted::Kernels);
    if (operation.is_partial) log_.count(Counted::UnreadWork);
    if (!is_kernel && reaches_host && !operation.is_memset) log_.count(Counted::Transfers);
  }
  if (!operations.empty())
    races_.add({position, {call.site, call.name}, {}, serial_}, operations, notes);
  guard_managed(true);
  take_back_from_prefetches();
  abandon(prepared);
  log_.count(Counted::Refusals, guard_.take_failures());
  return holds_guarded;
}

void Watcher::attach(Call call, Address address) {
  const Allocation* buffer = space_.containing(address);
  if (buffer == nullptr) return;
  call.buffer = buffer->id();
  call.serial = ++serial_;
  attached_streams_[call.buffer] = call.attachment == Attachment::Single ? call.stream : 0;
  judge_.judge_work(call, nullptr, apply(call).hazards);
  guard_managed(false);
}

void Watcher::destroy_stream(Id stream) {
  for (const auto& attached : attached_streams_) {
    if (stream <= kThreadStream || attached.second != stream) continue;
    // The change comes once the stream's work has ended, which nobody can wait for any more.
    Call call = allocation_call(*space_.find(attached.first));
    call.attachment = Attachment::Global;
    graph_.add(call);
  }
  guard_managed(false);
}

void Watcher::lend_to_prefetch(const Call& prefetch, AddressRange range) {
  const Allocation* buffer = space_.containing(range.begin);
  if (buffer == nullptr) return;
  const Position position = apply(as_kind(prefetch, CallKind::Prefetch)).position;
  range = range.within(guarded_part(*buffer));
  log_.count(Counted::Excused);
  for (auto& lent : prefetches_) {
    if (lent.first.stream != position.stream || lent.second.begin != range.begin ||
        lent.second.end != range.end) {
      continue;
    }
    lent.first = position;
    return;
  }
  guard_.lend(range, Protection::Open);
  prefetches_.emplace_back(position, range);
}

Id Watcher::add_host_function(const Call& call) {
  const Id number = host_functions_.add(++serial_);
  judge_.note_host_function(
      apply(as_kind(call, CallKind::RecordEvent, event_of_function(number))).position.stream);
  return number;
}

void Watcher::begin_host_function(Id number) {
  host_functions_.begin(number);
  order(as_kind({}, CallKind::SyncEvent, event_of_function(number)));
}

void Watcher::end_host_function(Id number) {
  host_functions_.end(number);
  guard_.rearm_all();
}

void Watcher::report_contexts(const Call& call) {
  const auto contexts = graph_.rules().mixes_contexts(call);
  if (!contexts) return;
  HazardSighting sighting =
      judge_.describe(HazardKind::WrongContext, {call.site, call.name}, 0, {});
  sighting.result = call.result;
  if (call.result == 0) sighting.doubt = Doubt::DriverForgave;
  sighting.stream_context = static_cast<std::uint32_t>(contexts->of_stream);
  sighting.other_context = static_cast<std::uint32_t>(contexts->other);
  log_.report(sighting, ++serial_);
}

void Watcher::report_gpu_fault(const Call& call, bool is_culprit) {
  const EarlierCall by{call.site, call.name, true};
  if (!std::exchange(has_faulted_, true)) {
    const std::vector<Hold> suspects =
        is_culprit ? std::vector<Hold>{{{}, by, {}}} : graph_.rules().holds().running_kernels();
    for (const Hold& kernel : suspects)
      log_.confirm_at(HazardKind::ArrayHandleAsPointer, kernel.by);
    HazardSighting sighting = judge_.describe(HazardKind::LateError, by, 0, suspects);
    sighting.result = call.result;
    log_.report(sighting, ++serial_);
  }
  // Nothing runs in that context any more, and no sync will ever succeed to say so.
  order(as_kind(call, CallKind::SyncDevice));
}

std::vector<Id> Watcher::streams_to_wait_for() {
  std::vector<Id> streams;
  for (const Id buffer : changes_.buffers_being_compared()) {
    if (budget_.is_spent()) break;
    for (const Id stream : streams_of_kernels_holding(buffer)) streams.push_back(stream);
  }
  return streams;
}

void Watcher::end_comparisons() {
  changes_.end_all_comparisons();
}

std::vector<Hazard> Watcher::hazards_of(const Touch& touch, std::uint64_t latest) {
  Call call{CallKind::HostAccess, touch.by.site};
  call.accesses = {{touch.buffer->id(), touch.range.begin - touch.buffer->id(), touch.range.size(),
                    touch.writes}};
  if (touch.writes) races_.note_host_write(touch.buffer->id());
  std::vector<Hazard> hazards = graph_.add(call).hazards;
  // Work behind a host function cannot start until that returns, and it may have other threads
  // help.
  const auto excused = std::remove_if(hazards.begin(), hazards.end(), [&](const Hazard& hazard) {
    return hazard.earlier.serial > latest || host_functions_.runs_before(hazard.earlier.serial);
  });
  hazards.erase(excused, hazards.end());
  return hazards;
}

}  // namespace jx
