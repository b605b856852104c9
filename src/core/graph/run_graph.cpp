#include "core/graph/run_graph.hpp"

namespace jx {

Effects RunGraph::add(const Call& call) {
  Effects effects;
  if (call.kind == CallKind::CreateStream) {
    const bool blocks = !call.has(call_flag::kNonBlocking);
    order_.add_stream(call.stream, blocks ? StreamKind::Blocking : StreamKind::NonBlocking,
                      call.context);
  }
  const CopyWait copy_wait = rules_ ? rules_->wait_of(call) : CopyWait::Nothing;
  if (call.takes_turn_in_stream() || call.kind == CallKind::SyncStream ||
      (call.kind == CallKind::Release && call.stream != 0)) {
    know_stream(call);
    if (copy_wait == CopyWait::StreamThenStaging) wait(call, effects);
    if (!call.is_sync()) effects.position = order_.enqueue(stream_of(call));
  }
  if (call.kind == CallKind::RecordEvent) order_.record_event(call.event, effects.position);
  if (call.kind == CallKind::WaitEvent) order_.wait_event(effects.position.stream, call.event);
  if (!rules_) {
    window_.add(call, effects.position);
    return effects;
  }
  rules_->add(call, effects);
  if (call.is_sync() || copy_wait == CopyWait::Completion) wait(call, effects);
  return effects;
}

Frontier RunGraph::frontier_of(const Call& call) const {
  if (call.kind == CallKind::SyncEvent) return order_.event_frontier(call.event);
  if (call.takes_turn_in_stream() || call.kind == CallKind::SyncStream)
    return order_.stream_frontier(stream_of(call));
  return order_.device_frontier(call.context);
}

void RunGraph::host_waited(const Call& call, const Frontier& frontier) {
  // The frontier of a call that was recorded late has work in it that the call never waited for.
  if (window_.note_ended(frontier, call)) order_.host_waited(frontier);
}

void RunGraph::note_waiting(const Call& call) {
  if (call.start_ns >= now_ns_) waits_.emplace(call.end_ns(), frontier_of(call));
}

void RunGraph::advance_to(std::uint64_t ns) {
  now_ns_ = std::max(now_ns_, ns);
  for (; !waits_.empty() && waits_.begin()->first <= ns; waits_.erase(waits_.begin()))
    order_.host_waited(waits_.begin()->second);
}

void RunGraph::know_stream(const Call& call) {
  if (order_.has_stream(stream_of(call))) return;
  // A stream that we did not see made is taken for the kind that accuses least: a blocking one
  // gives fewer races, and a non-blocking one fewer waits.
  const bool blocks = call.stream == kThreadStream || rules_;
  order_.add_stream(stream_of(call),
                    call.stream == kLegacyStream ? StreamKind::Legacy
                    : blocks                     ? StreamKind::Blocking
                                                 : StreamKind::NonBlocking,
                    call.context);
}

void RunGraph::wait(const Call& call, Effects& effects) {
  order_.host_waited(frontier_of(call));
  rules_->release_ended(effects);
}

}  // namespace jx
