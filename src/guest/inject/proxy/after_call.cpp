// What EventTimer records and learns once the program's call has returned.

#include "core/graph/run_graph.hpp"
#include "guest/inject/call_stream.hpp"
#include "guest/inject/proxy/event_timer.hpp"
#include "guest/inject/proxy/launch_pauses.hpp"
#include "guest/inject/proxy/moved_bytes.hpp"
#include "guest/inject/proxy/timed_call.hpp"

namespace jx::inject {

void EventTimer::add_launch(Call& call, Place own) {
  MarkedStream& stream = *own.stream;
  stream.is_idle = stream.is_destroyed = false;
  stream.launched_ns = call.end_ns();
  if (!stream.group) return start_kernels(call, own);
  ++stream.group->calls;
  stream.group->thread = call.thread;
  if (stream.group->work.kind != WorkKind::Kernel) return start_kernels(call, own);
  call.flags |= call_flag::kTimedWithEarlier;
}

JX_SELDOM void EventTimer::start_kernels(const Call& call, Place own) {
  MarkedStream& stream = *own.stream;
  const Work work{WorkKind::Kernel, call.correlation, 0, 0, call.start_ns};
  if (stream.group) {  // It has only copies so far, and they must not be billed a kernel's time.
    const Work copy = std::exchange(stream.group->work, work);
    return stream.marks.push_back({nullptr, copy.start_ns, copy, copy.start_ns});
  }
  const bool is_alone =
      call.kind == CallKind::GraphLaunch ||
      (entered.starts_line && !entered.is_crowded && take_allowance(entered.at_ns));
  if (is_alone && mark(own, work)) return;
  stream.group = {work, call.thread};
  with_groups_.push_back(own);
}

JX_SELDOM void EventTimer::end_group_before_pause(Place own) {
  const MarkedStream& stream = *own.stream;
  if (stream.group && stream.group->may_be_marked && !is_crowded(stream) &&
      take_allowance(entered.at_ns)) {
    mark_group(own);
  }
}

/// A copy that the call waits for, or stages, ends with the call. An event behind it would come
/// after what may count as a sync.
JX_SELDOM void EventTimer::add_copy(Work work, const Call& call, Place own) {
  work.correlation = call.correlation;
  work.start_ns = call.start_ns;
  const CopyWait wait = wait_of(work, call);
  MarkedStream& stream = *own.stream;
  stream.is_idle = wait == CopyWait::Completion;
  if (stream.is_idle && call.has(call_flag::kSynchronous)) note_stream_ended(own, call.end_ns());
  if (wait == CopyWait::Nothing && entered.is_crowded) {
    stream.launched_ns = call.end_ns();
    if (!stream.group) {
      stream.group = {work, call.thread};
      return with_groups_.push_back(own);
    }
    ++stream.group->calls;
  } else if (wait == CopyWait::Nothing && mark(own, work)) {
    return;
  }
  stream.marks.push_back({nullptr, call.start_ns, work, call.end_ns()});
}

void EventTimer::note_ended(Place place, std::uint64_t up_to_ns, std::uint64_t known_ns) {
  MarkedStream& stream = *place.stream;
  for (auto mark = stream.marks.rbegin(); mark != stream.marks.rend(); ++mark) {
    if (mark->event == nullptr || mark->recorded_ns > up_to_ns) continue;
    if (mark->known_ns != kNever) break;
    mark->known_ns = known_ns;
  }
  if (stream.launched_ns > up_to_ns) return;
  stream.is_idle = true;
  if (!stream.group || stream.is_being_marked) return;
  stream.marks.push_back({nullptr, up_to_ns, stream.group->work, known_ns});
  forget_group(place);
}

void EventTimer::note_stream_ended(Place own, std::uint64_t known_ns) {
  note_ended(own, entered.at_ns, known_ns);
  if (own.stream->kind != StreamKind::Legacy) return;
  for (auto& stream : own.context->events.streams) {
    if (stream.second.kind == StreamKind::Blocking)
      note_ended({own.context, &stream.second}, entered.at_ns, known_ns);
  }
}

JX_SELDOM void EventTimer::note_wait(const Interception& seen, const Call& call, Place own) {
  if (call.kind == CallKind::SyncStream) return note_stream_ended(own, call.end_ns());
  Recorded awaited{seen.arguments[arg::Context] != 0 ? seen.arguments[arg::Context] : seen.context,
                   0, entered.at_ns};
  if (call.kind == CallKind::SyncEvent) {
    const auto found = programs_events_.find(call.event);
    // Another thread may have recorded the event again meanwhile.
    if (found == programs_events_.end() || found->second.ns > entered.at_ns) return;
    awaited = found->second;
  }
  const auto context = contexts_.find(awaited.context);
  if (context == contexts_.end()) return;
  for (auto& stream : context->second.events.streams) {
    if (awaited.stream == 0 || stream.first == awaited.stream)
      note_ended({&context->second, &stream.second}, awaited.ns, call.end_ns());
  }
}

JX_SELDOM void EventTimer::add_to_stream(const Interception& seen, Call& call, Place own,
                                         const Work& copy) {
  MarkedStream& stream = *own.stream;
  stream.is_idle = call.kind == CallKind::CreateStream;
  stream.is_destroyed = seen.form.role == Role::DestroysStream;
  if (call.kind == CallKind::CreateStream) {
    stream.kind =
        call.has(call_flag::kNonBlocking) ? StreamKind::NonBlocking : StreamKind::Blocking;
  } else if (stream.is_destroyed) {
    stream_contexts_.erase(call.stream);
    if (stream.group) forget_group(own);
  } else if (call.kind == CallKind::GraphLaunch) {
    if (blocking_graphs_.count(seen.arguments[arg::Subject]) != 0)
      call.flags |= call_flag::kMayBlock;
    add_launch(call, own);
  } else if (is_timed_as_copy(call)) {
    add_copy(copy, call, own);
  } else if (call.kind == CallKind::RecordEvent) {
    programs_events_[call.event] = {own.context->events.handle(), RunGraph::stream_of(call),
                                    entered.at_ns};
  } else {
    stream.is_held = true;
  }
}

JX_SELDOM void EventTimer::note_graph(const Arguments& given) {
  const bool blocks = downloads_to_pageable_memory(given.as<CUgraph>(arg::Object));
  const Id graph = given[arg::Subject] | given.at(arg::Made);
  const std::lock_guard<std::mutex> lock(mutex_);
  blocks ? void(blocking_graphs_.insert(graph)) : void(blocking_graphs_.erase(graph));
}

void EventTimer::after(const Interception& seen, Call& call) {
  if (call.result != CUDA_SUCCESS || call.kind == CallKind::Load) return;
  const Work copy = is_timed_as_copy(call) && entered.runs ? work_of_copy(seen) : Work();
  if (seen.form.role == Role::SetsGraph) note_graph(seen.arguments);
  call.flags =
      entered.runs ? call.flags & ~call_flag::kInCapture : call.flags | call_flag::kInCapture;
  call.site = entered.site;

  std::unique_lock<std::mutex> lock(mutex_);
  if (call.kind == CallKind::RecordEvent) programs_events_.erase(call.event);
  if (call.kind == CallKind::CreateStream) stream_contexts_[call.stream] = seen.context;
  if (!entered.runs) return;
  const bool has_stream = names_stream(seen, call) || call.kind == CallKind::CreateStream;
  const Place own = has_stream ? place_of(seen, call) : Place();
  if (has_stream && own.stream == nullptr) return;
  if (call.is_sync()) return note_wait(seen, call, own);
  if (!has_stream) return;

  if (own.stream->is_being_marked) wait_for_others_marks(own, lock);
  if (joins_groups(call)) {
    add_launch(call, own);
    note_launch_end(call.end_ns());
    if (expects_pause()) end_group_before_pause(own);
  } else {
    add_to_stream(seen, call, own, copy);
  }
  call.length_ns += entered.held_ns;
}

}  // namespace jx::inject
