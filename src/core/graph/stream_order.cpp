#include "core/graph/stream_order.hpp"

namespace jx {

void StreamOrder::add_stream(Id stream, StreamKind kind, Id context) {
  StreamState& state = streams_[stream];
  state.kind = kind;
  state.context = context;
  ContextState& owner = contexts_[context];
  if (kind == StreamKind::Legacy) owner.legacy = stream;
}

Id StreamOrder::context_of(Id stream) const {
  const auto found = streams_.find(stream);
  return found == streams_.end() ? 0 : found->second.context;
}

Position StreamOrder::enqueue(Id stream) {
  StreamState& state = streams_[stream];
  ContextState& context = contexts_[state.context];
  if (state.kind == StreamKind::Legacy) {
    for (const Id other : context.ahead_of_legacy) state.clock.include(streams_.at(other).clock);
    if (!context.ahead_of_legacy.empty()) context.ahead_of_legacy.clear();
  } else if (state.kind == StreamKind::Blocking) {
    if (context.legacy != 0) state.clock.include(streams_.at(context.legacy).clock);
    context.ahead_of_legacy.insert(stream);
  }
  context.busy.insert(stream);
  const Position position{stream, ++state.ticks};
  state.clock.forget(host_);
  state.clock.include(position);
  return position;
}

void StreamOrder::record_event(Id event, Position position) {
  events_[event] = {position, streams_.at(position.stream).clock};
}

void StreamOrder::wait_event(Id stream, Id event) {
  const auto found = events_.find(event);
  if (found != events_.end()) streams_.at(stream).clock.include(found->second.clock);
}

Frontier StreamOrder::stream_frontier(Id stream) const {
  const auto found = streams_.find(stream);
  if (found == streams_.end()) return {};
  Frontier frontier = found->second.clock;
  if (found->second.kind == StreamKind::Legacy) {
    for (const Id other : contexts_.at(found->second.context).ahead_of_legacy) {
      frontier.include(streams_.at(other).clock);
    }
  }
  return frontier;
}

Frontier StreamOrder::event_frontier(Id event) const {
  const auto found = events_.find(event);
  return found == events_.end() ? Frontier{} : found->second.clock;
}

Frontier StreamOrder::device_frontier(Id context) const {
  Frontier frontier;
  const auto found = contexts_.find(context);
  if (found == contexts_.end()) return frontier;
  for (const Id stream : found->second.busy) frontier.include(streams_.at(stream).clock);
  return frontier;
}

void StreamOrder::host_waited(const Frontier& frontier) {
  host_.include(frontier);
  for (const Position& position : frontier.positions()) {
    if (!is_last(position)) continue;
    ContextState& context = contexts_.at(context_of(position.stream));
    context.busy.erase(position.stream);
    context.ahead_of_legacy.erase(position.stream);
  }
}

bool StreamOrder::precedes_last(Position earlier, Id stream) const {
  const auto found = streams_.find(stream);
  return has_ended(earlier) || (found != streams_.end() && found->second.clock.covers(earlier));
}

bool StreamOrder::is_last(Position position) const {
  return streams_.at(position.stream).ticks == position.tick;
}

Id StreamOrder::event_after(Position position) const {
  for (const auto& event : events_) {
    const Position recorded = event.second.position;
    if (recorded.stream == position.stream && recorded.tick == position.tick + 1)
      return event.first;
  }
  return 0;
}

// From "API synchronization behavior" in CUDA's documentation. Where later editions went from
// "synchronous" to "might be" (to pageable memory) or fell silent (managed memory), the call is
// taken to block, as the older ones promise.
CopyWait wait_of_copy(MemoryKind from, MemoryKind to, bool synchronous) {
  const auto is_host = [](MemoryKind kind) {
    return !is_gpu_only(kind) && kind != MemoryKind::Managed;
  };
  if (to == MemoryKind::Pageable || (is_host(from) && is_host(to))) return CopyWait::Completion;
  if (!synchronous) return from == MemoryKind::Pageable ? CopyWait::Staging : CopyWait::Nothing;
  if (!is_gpu_only(to)) return CopyWait::Completion;
  if (from == MemoryKind::Pageable) return CopyWait::StreamThenStaging;
  return is_gpu_only(from) ? CopyWait::Nothing : CopyWait::Completion;
}

}  // namespace jx
