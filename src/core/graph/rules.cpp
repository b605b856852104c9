#include "core/graph/rules.hpp"

namespace jx {

Rules::Rules(const DeviceTraits& device)
    : managed_is_exclusive_(!device.concurrent_managed_access) {}

Effects Rules::apply(const Record& record) {
  switch (record.call) {
    case Call::CreateStream:
      order_.add_stream(record.stream, record.stream_kind, record.context);
      break;
    case Call::CreateEvent:
      event_contexts_[record.event] = record.context;
      break;
    case Call::Allocate:
      allocate(record);
      break;
    case Call::Free:
      // cudaFree may wait for the whole device, but does not promise to, so it orders nothing else.
      holds_.release_buffer(record.buffer, effects_);
      managed_.free(record.buffer);
      buffers_.erase(record.buffer);
      break;
    case Call::Launch:
      launch(record);
      break;
    case Call::Copy:
      copy(record);
      break;
    case Call::Attach:
      managed_.attach(record, order_.enqueue(record.stream), effects_);
      break;
    case Call::RecordEvent:
      record_event(record);
      break;
    case Call::WaitEvent:
      order_.wait_event(record.stream, record.event);
      break;
    case Call::SyncStream:
      wait_for(order_.stream_frontier(record.stream));
      break;
    case Call::SyncEvent:
      wait_for(order_.event_frontier(record.event));
      break;
    case Call::SyncDevice:
      wait_for(order_.device_frontier(record.context));
      break;
    case Call::HostAccess:
      for (const Access& access : record.accesses) host_access(record, access);
      break;
    case Call::Acquire:
      buffers_[record.buffer].released_at = 0;
      break;
    case Call::Release:
      release(record);
      break;
  }
  return std::exchange(effects_, {});
}

std::optional<Rules::Contexts> Rules::mixes_contexts(const Record& record) const {
  Contexts contexts{order_.context_of(record.stream), record.context};
  if (record.call == Call::RecordEvent) {
    const auto made_in = event_contexts_.find(record.event);
    if (made_in == event_contexts_.end()) return std::nullopt;
    contexts.other = made_in->second;
  }
  if (contexts.of_stream == contexts.other) return std::nullopt;
  return contexts;
}

void Rules::allocate(const Record& record) {
  buffers_[record.buffer] = {record.memory, record.context, 0};
  if (record.memory == MemoryKind::Managed && managed_is_exclusive_) managed_.allocate(record);
}

void Rules::launch(const Record& record) {
  if (mixes_contexts(record)) effects_.hazards.push_back({HazardKind::WrongContext, record.site});
  const Position position = order_.enqueue(record.stream);
  for (const Access& access : record.accesses) {
    const BufferState buffer = state_of(access.buffer);
    if (is_gpu_only(buffer.memory) && buffer.context != record.context) {
      effects_.hazards.push_back({HazardKind::WrongContext, record.site, 0, access.buffer});
    }
    managed_.check_kernel(record, access.buffer, effects_);
    gpu_access(record, access, position);
  }
  holds_.add({position, record.site, true, {}, record.serial}, effects_);
}

void Rules::copy(const Record& record) {
  const Access& from = record.accesses.at(0);
  const Access& to = record.accesses.at(1);
  const CopyWait wait =
      wait_of_copy(state_of(from.buffer).memory, state_of(to.buffer).memory, record.synchronous);
  if (wait == CopyWait::StreamThenStaging) wait_for(order_.stream_frontier(record.stream));
  const Position position = order_.enqueue(record.stream);
  if (wait == CopyWait::Staging || wait == CopyWait::StreamThenStaging) {
    host_access(record, from);
  } else {
    gpu_access(record, from, position);
  }
  gpu_access(record, to, position);
  if (wait == CopyWait::Completion) wait_for(order_.stream_frontier(record.stream));
}

void Rules::record_event(const Record& record) {
  if (mixes_contexts(record)) effects_.hazards.push_back({HazardKind::WrongContext, record.site});
  order_.record_event(record.event, record.stream);
}

void Rules::release(const Record& record) {
  if (record.stream != 0) order_.enqueue(record.stream);
  for (const Hold& hold : holds_.on(record.buffer)) {
    if (order_.precedes_last(hold.position, record.stream)) continue;
    effects_.hazards.push_back(
        hazard_against(HazardKind::UseAfterRelease, record, record.buffer, hold, order_));
  }
  // The next acquire waits for the producer, which has waited for these.
  holds_.release_buffer(record.buffer, effects_);
  buffers_[record.buffer].released_at = record.site;
}

void Rules::host_access(const Record& record, const Access& access) {
  check_still_acquired(record, access.buffer);
  managed_.check_host(record, access.buffer, effects_);
  const HazardKind kind =
      access.writes ? HazardKind::HostWriteInFlight : HazardKind::HostReadInFlight;
  for (const Hold& hold : holds_.on(access.buffer)) {
    if (!hold.access.conflicts_with(access)) continue;
    effects_.hazards.push_back(hazard_against(kind, record, access.buffer, hold, order_));
  }
}

void Rules::gpu_access(const Record& record, const Access& access, Position position) {
  check_still_acquired(record, access.buffer);
  const MemoryKind memory = state_of(access.buffer).memory;
  if (access.flat && (memory == MemoryKind::Array || memory == MemoryKind::Pitched)) {
    effects_.hazards.push_back(
        {memory == MemoryKind::Array ? HazardKind::ArrayHandleAsPointer : HazardKind::PitchIgnored,
         record.site, 0, access.buffer});
  }
  for (const Hold& hold : holds_.on(access.buffer)) {
    if (!hold.access.conflicts_with(access) || order_.precedes_last(hold.position, record.stream)) {
      continue;
    }
    effects_.hazards.push_back(
        hazard_against(HazardKind::UnorderedStreams, record, access.buffer, hold, order_));
  }
  holds_.add({position, record.site, record.call == Call::Launch, access, record.serial}, effects_);
}

void Rules::check_still_acquired(const Record& record, Id buffer) {
  const Id released_at = state_of(buffer).released_at;
  if (released_at == 0) return;
  effects_.hazards.push_back({HazardKind::UseAfterRelease, record.site, released_at, buffer});
}

void Rules::wait_for(const Frontier& frontier) {
  order_.host_waited(frontier);
  holds_.release_ended(order_, effects_);
}

Rules::BufferState Rules::state_of(Id buffer) const {
  const auto found = buffers_.find(buffer);
  return found == buffers_.end() ? BufferState{} : found->second;
}

}  // namespace jx
