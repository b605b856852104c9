#include "core/graph/hazard_rules.hpp"

namespace jx {

HazardRules::HazardRules(const StreamOrder& order, const DeviceTraits& device)
    : order_(order), managed_is_exclusive_(!device.concurrent_managed_access) {}

void HazardRules::add(const Call& call, Effects& effects) {
  if ((call.kind == CallKind::Launch || call.kind == CallKind::RecordEvent) && mixes_contexts(call))
    effects.hazards.push_back({HazardKind::WrongContext});
  switch (call.kind) {
    case CallKind::CreateEvent:
      event_contexts_[call.event] = call.context;
      break;
    case CallKind::Allocate:
      buffers_[call.buffer] = {call.memory, call.context, 0};
      if (call.memory == MemoryKind::Managed && managed_is_exclusive_) managed_.allocate(call);
      break;
    case CallKind::Free:
      // cudaFree may wait for the whole device, but does not promise to, so it orders nothing else.
      holds_.release_buffer(call.buffer, effects);
      managed_.free(call.buffer);
      buffers_.erase(call.buffer);
      break;
    case CallKind::Launch:
      return launch(call, effects);
    case CallKind::Copy:
      return copy(call, effects);
    case CallKind::Attach:
      return managed_.attach(call, effects.position, effects);
    case CallKind::HostAccess:
      for (const Access& access : call.accesses) host_access(access, effects);
      break;
    case CallKind::Acquire:
      buffers_[call.buffer].released_at = 0;
      break;
    case CallKind::Release:
      return release(call, effects);
    default:
      break;
  }
}

CopyWait HazardRules::wait_of(const Call& call) const {
  if (call.kind != CallKind::Copy) return CopyWait::Nothing;
  return wait_of_copy(state_of(call.accesses.at(0).buffer).memory,
                      state_of(call.accesses.at(1).buffer).memory,
                      call.has(call_flag::kSynchronous));
}

std::optional<HazardRules::Contexts> HazardRules::mixes_contexts(const Call& call) const {
  // A default stream is always the calling thread's own context's.
  Contexts contexts{call.stream > kThreadStream ? order_.context_of(call.stream) : 0, call.context};
  if (contexts.of_stream == 0) contexts.of_stream = call.context;
  if (call.kind == CallKind::RecordEvent) {
    const auto made_in = event_contexts_.find(call.event);
    if (made_in == event_contexts_.end()) return std::nullopt;
    contexts.other = made_in->second;
  }
  if (contexts.of_stream == contexts.other) return std::nullopt;
  return contexts;
}

void HazardRules::launch(const Call& call, Effects& effects) {
  for (const Access& access : call.accesses) {
    const BufferState buffer = state_of(access.buffer);
    if (is_gpu_only(buffer.memory) && buffer.context != call.context) {
      effects.hazards.push_back({HazardKind::WrongContext, access.buffer});
    }
    managed_.check_kernel(effects.position.stream, access.buffer, effects);
    gpu_access(call, access, effects);
  }
  holds_.add({effects.position, {call.site, call.name, true}, {}, call.serial}, effects);
}

void HazardRules::copy(const Call& call, Effects& effects) {
  const CopyWait wait = wait_of(call);
  if (wait == CopyWait::Staging || wait == CopyWait::StreamThenStaging) {
    host_access(call.accesses[0], effects);
  } else {
    gpu_access(call, call.accesses[0], effects);
  }
  gpu_access(call, call.accesses[1], effects);
}

void HazardRules::release(const Call& call, Effects& effects) {
  for (const Hold& hold : holds_.on(call.buffer)) {
    if (order_.precedes_last(hold.position, effects.position.stream)) continue;
    effects.hazards.push_back(
        hazard_against(HazardKind::UseAfterRelease, call.buffer, hold, order_));
  }
  // The next acquire waits for the producer, which has waited for these holds.
  holds_.release_buffer(call.buffer, effects);
  buffers_[call.buffer].released_at = call.site;
}

void HazardRules::host_access(const Access& access, Effects& effects) const {
  check_still_acquired(access.buffer, effects);
  managed_.check_host(access.buffer, effects);
  const HazardKind kind =
      access.writes ? HazardKind::HostWriteInFlight : HazardKind::HostReadInFlight;
  for (const Hold& hold : holds_.in_conflict_with(access))
    effects.hazards.push_back(hazard_against(kind, access.buffer, hold, order_));
}

void HazardRules::gpu_access(const Call& call, const Access& access, Effects& effects) {
  check_still_acquired(access.buffer, effects);
  const MemoryKind memory = state_of(access.buffer).memory;
  if (access.flat && (memory == MemoryKind::Array || memory == MemoryKind::Pitched)) {
    effects.hazards.push_back(
        {memory == MemoryKind::Array ? HazardKind::ArrayHandleAsPointer : HazardKind::PitchIgnored,
         access.buffer});
  }
  const Position position = effects.position;
  for (const Hold& hold : holds_.in_conflict_with(access)) {
    if (!order_.precedes_last(hold.position, position.stream))
      effects.hazards.push_back(
          hazard_against(HazardKind::UnorderedStreams, access.buffer, hold, order_));
  }
  holds_.add({position, {call.site, call.name, call.kind == CallKind::Launch}, access, call.serial},
             effects);
}

void HazardRules::check_still_acquired(Id buffer, Effects& effects) const {
  const std::uint32_t site = state_of(buffer).released_at;
  if (site != 0) effects.hazards.push_back({HazardKind::UseAfterRelease, buffer, {{}, {site}, {}}});
}

HazardRules::BufferState HazardRules::state_of(Id buffer) const {
  const auto found = buffers_.find(buffer);
  return found == buffers_.end() ? BufferState{} : found->second;
}

}  // namespace jx
