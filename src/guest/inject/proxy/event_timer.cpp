#include "guest/inject/proxy/event_timer.hpp"

#include "core/graph/run_graph.hpp"
#include "guest/inject/call_stream.hpp"
#include "guest/inject/launch_sites.hpp"
#include "guest/inject/proxy/moved_bytes.hpp"

namespace jx::inject {
namespace {

/// Events that only tell lines apart come at most this often, once a burst of them is spent.
constexpr std::uint64_t kEventPeriodNs = 100000;
constexpr std::uint64_t kEventBurst = 32;

constexpr std::size_t kMostInGroup = 64;

/// After a pause this long, a launch from the same line is timed by itself.
constexpr std::uint64_t kPauseNs = 200000;

/// cuDNN asks for its kernels again before each launch. Loads that come this often load nothing.
constexpr std::uint64_t kLoadPeriodNs = 1000000;

/// An event in an idle stream sets the GPU's clock against the host's.
constexpr std::uint64_t kIdleMarkPeriodNs = 10000000;

/// An event that takes longer than this to record is held up by a full queue.
constexpr std::chrono::milliseconds kLongestMarking{1};

/// What the start of a call leaves for its end.
struct Entered {
  bool runs;  ///< The call's work is not merely captured.
  bool starts_line;
  bool is_crowded;  ///< Its stream has no room for an event that can be done without.
  bool has_marked;  ///< It has recorded an event, or waited for another thread's.
  std::uint32_t site;
  std::uint64_t at_ns;
  std::uint64_t held_ns;
};
thread_local Entered entered{};

bool names_stream(const Interception& seen, const Call& call) {
  return call.takes_turn_in_stream() || call.kind == CallKind::SyncStream ||
         seen.form.role == Role::DestroysStream;
}

/// cuDNN has a memset before many of its kernels, and to time each would take three events.
bool joins_groups(const Call& call) {
  return call.kind == CallKind::Launch ||
         (call.kind == CallKind::Memset && !call.has(call_flag::kSynchronous));
}

bool is_timed_as_copy(const Call& call) {
  return call.kind == CallKind::Copy || (call.kind == CallKind::Memset && !joins_groups(call));
}

bool is_timed_as_launch(const Call& call) {
  return joins_groups(call) || call.kind == CallKind::GraphLaunch;
}

CopyWait wait_of(const Work& copy, const Call& call) {
  return wait_of_copy(copy.from, copy.to, call.has(call_flag::kSynchronous));
}

bool conflict(StreamKind one, StreamKind other) {
  return one != other && one != StreamKind::NonBlocking && other != StreamKind::NonBlocking;
}

bool can_mark_group(const MarkedStream& stream, std::uint32_t thread) {
  return stream.group->may_be_marked && (stream.owner == 0 || stream.owner == thread);
}

}  // namespace

JX_SELDOM EventTimer::Place EventTimer::add_place(Address handle, const Call& call) {
  auto found = contexts_.find(handle);
  if (found == contexts_.end()) {
    const ContextEvents events(static_cast<CUcontext>(pointer_to(handle)));
    found = contexts_.emplace(handle, Context{events}).first;
  }
  MarkedStream& stream = found->second.events.streams[RunGraph::stream_of(call)];
  stream.handle = static_cast<CUstream>(pointer_to(call.stream));
  if (call.stream == kLegacyStream) stream.kind = StreamKind::Legacy;
  if (call.stream == kThreadStream) stream.owner = call.thread;
  return {&found->second, &stream};
}

EventTimer::Place EventTimer::place_of(const Interception& seen, const Call& call) {
  const auto made_in =
      call.stream > kThreadStream ? stream_contexts_.find(call.stream) : stream_contexts_.end();
  const Address handle = made_in != stream_contexts_.end() ? made_in->second : seen.context;
  if (handle == 0) return {};
  if (const auto context = contexts_.find(handle); context != contexts_.end()) {
    auto& streams = context->second.events.streams;
    if (const auto stream = streams.find(RunGraph::stream_of(call)); stream != streams.end())
      return {&context->second, &stream->second};
  }
  return add_place(handle, call);
}

bool EventTimer::take_allowance(std::uint64_t now) {
  const std::uint64_t spent_ns = std::max(allowance_spent_ns_, now) + kEventPeriodNs;
  if (spent_ns > now + kEventBurst * kEventPeriodNs) return false;
  allowance_spent_ns_ = spent_ns;
  return true;
}

/// Another thread's event must be in its stream before a call that it would otherwise wait for. One
/// that a full queue holds up is waited for only where that queue would hold up this call too.
JX_SELDOM void EventTimer::wait_for_others_marks(Place own, std::unique_lock<std::mutex>& lock) {
  const std::uint64_t start_ns = now_ns();
  entered.has_marked = true;
  ++absent_;
  const StreamKind kind = own.stream->kind;
  const StreamKind other = kind == StreamKind::Legacy ? StreamKind::Blocking : StreamKind::Legacy;
  marked_.wait_for(lock, kLongestMarking, [&] {
    return !conflict(kind, other) || own.context->marking.at(static_cast<std::size_t>(other)) == 0;
  });
  marked_.wait(lock, [&] { return !own.stream->is_being_marked; });
  --absent_;
  if (const auto took_ns = now_ns() - start_ns; took_ns > kHeldUpNs) entered.held_ns += took_ns;
}

JX_SELDOM bool EventTimer::mark(Place place, const std::optional<Work>& work,
                                const MarkedStream* in) {
  if (place.stream->is_being_marked) return false;
  if (in == nullptr) in = place.stream;
  int& marking = place.context->marking.at(static_cast<std::size_t>(in->kind));
  const auto count = [&](int step) {
    place.stream->is_being_marked = step > 0;
    marking += step;
    absent_ += step;
  };
  count(1);
  entered.has_marked = true;
  const bool is_marked = place.context->events.mark(*place.stream, in->handle, work, mutex_);
  count(-1);
  marked_.notify_all();
  if (!is_marked) return false;
  const std::uint64_t took_ns = now_ns() - place.stream->marks.back().recorded_ns;
  if (took_ns > kHeldUpNs && !place.stream->is_idle) entered.held_ns += took_ns;
  return true;
}

void EventTimer::forget_group(Place place) {
  place.stream->group.reset();
  with_groups_.erase(std::find_if(with_groups_.begin(), with_groups_.end(),
                                  [&](Place other) { return other.stream == place.stream; }));
}

JX_SELDOM bool EventTimer::mark_group(Place place, const MarkedStream* in) {
  if (!mark(place, place.stream->group->work, in)) return false;
  forget_group(place);
  return true;
}

/// A thread's launches end when it does something else. Another thread's end only if they must,
/// since after this call an event behind them would wait for more. Where their own stream cannot
/// take an event, one just before this call will do, which waits for them too.
void EventTimer::mark_groups_before(const Call& call, Place own, bool is_device_wide) {
  for (std::size_t i = with_groups_.size(); i-- > 0;) {
    if (i >= with_groups_.size()) continue;
    const Place other = with_groups_[i];
    MarkedStream& stream = *other.stream;
    if (&stream == own.stream || stream.is_being_marked) continue;
    const bool conflicts = other.context == own.context && conflict(stream.kind, own.stream->kind);
    const bool must = is_device_wide || conflicts;
    const bool can = can_mark_group(stream, call.thread);
    const bool may =
        can && stream.group->thread == call.thread &&
        (!joins_groups(call) || (take_allowance(entered.at_ns) && !is_crowded(stream)));
    const bool in_own =
        conflicts && call.takes_turn_in_stream() && (!can || (!may && is_crowded(stream)));
    if ((in_own || (can && (must || may))) && other.context->pauses == 0 &&
        mark_group(other, in_own ? own.stream : nullptr)) {
      continue;
    }
    if (must) stream.group->may_be_marked = false;
  }
}

/// Returns false if the call joins the stream's group, or the group's end cannot be marked.
bool EventTimer::end_group_before(const Call& call, Place own) {
  MarkedStream& stream = *own.stream;
  const bool joins =
      stream.group->may_be_marked && stream.group->calls < kMostInGroup &&
      (entered.is_crowded || (joins_groups(call) && !stream.is_held &&
                              !(entered.starts_line && take_allowance(entered.at_ns))));
  if (joins || !mark_group(own)) return false;
  stream.is_held = false;
  return true;
}

/// Ends the stream's group unless this call joins it, and marks where the call's work can start.
void EventTimer::prepare_stream(const Interception& seen, const Call& call, Place own,
                                std::uint64_t line) {
  MarkedStream& stream = *own.stream;
  Context& context = *own.context;
  if (!call.takes_turn_in_stream()) {
    if (stream.group && stream.group->may_be_marked) mark_group(own);
    return;
  }
  if (stream.kind != StreamKind::NonBlocking) {
    const std::size_t side = stream.kind == StreamKind::Legacy ? 1 : 0;
    ++context.calls[side];
    const std::uint64_t conflicts = context.calls[1 - side];
    if (std::exchange(stream.conflicts, conflicts) != conflicts) stream.is_held = true;
  }
  const std::uint64_t now = entered.at_ns;
  const bool is_launch = joins_groups(call);
  entered.starts_line = is_launch && (std::exchange(stream.line, line) != line || stream.is_idle ||
                                      now > stream.launched_ns + kPauseNs);
  entered.is_crowded = (call.kind == CallKind::Copy || entered.starts_line) && is_crowded(stream) &&
                       (is_launch || wait_of(work_of_copy(seen), call) == CopyWait::Nothing);
  if (stream.group && !end_group_before(call, own)) return;
  const bool is_timed = call.kind <= CallKind::Copy && call.kind != CallKind::HostFunction;
  const bool sets_clock = is_launch && stream.is_idle && now >= context.idle_mark_ns;
  // The stream is held by a call of the program's, and so an event before its next changes nothing.
  if (is_timed && (stream.is_held || sets_clock) && mark(own, std::nullopt)) {
    if (!stream.is_held) context.idle_mark_ns = now + kIdleMarkPeriodNs;
    stream.is_held = false;
  }
}

std::uint64_t EventTimer::before(const Interception& seen) {
  entered = {};
  if (seen.form.kind == CallKind::Load) {
    const std::uint64_t now = now_ns();
    if (loaded_ns_.exchange(now, std::memory_order_relaxed) + kLoadPeriodNs > now) return now;
  }
  const Call call = describe(seen);
  const bool has_stream = names_stream(seen, call);
  entered.runs = !has_stream || !is_being_captured(call);
  if (!entered.runs) return now_ns();
  const SiteAndLine from = is_timed_as_launch(call) ? launch_site(seen) : SiteAndLine();
  entered.site = from.site;
  std::unique_lock<std::mutex> lock(mutex_);
  entered.at_ns = now_ns();
  // An event would make a query fail that had succeeded without us.
  if (seen.form.role == Role::Query || call.has(call_flag::kStreamOrdered)) return entered.at_ns;
  const Place own = has_stream ? place_of(seen, call) : Place();
  const bool is_device_wide = !has_stream && call.kind != CallKind::SyncEvent &&
                              call.kind != CallKind::CreateStream && call.kind != CallKind::Load;
  mark_groups_before(call, own, is_device_wide);
  if (absent_ != 0 && own.stream != nullptr) wait_for_others_marks(own, lock);
  if (own.stream != nullptr) prepare_stream(seen, call, own, from.line);
  // A launch that joins a group has taken no time worth reading the clock for.
  if (!is_timed_as_launch(call) || entered.has_marked) {
    const std::uint64_t now = now_ns();
    if (!is_timed_as_launch(call)) entered.at_ns = now;
    return now - std::exchange(entered.held_ns, 0);
  }
  return entered.at_ns;
}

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
  joins_groups(call) ? add_launch(call, own) : add_to_stream(seen, call, own, copy);
  call.length_ns += entered.held_ns;
}

void EventTimer::read(Context& context, bool is_last) {
  context.is_being_read = true;
  context.events.read(is_last, mutex_);
  context.is_being_read = false;
  marked_.notify_all();
}

void EventTimer::read_events(bool is_last) {
  const std::lock_guard<std::mutex> lock(mutex_);
  for (auto& context : contexts_) {
    if (context.second.pauses > 0) continue;
    read(context.second, is_last);
    if (absent_ == 0) context.second.events.forget_spent_streams();
  }
}

void EventTimer::pause(Address handle) {
  std::unique_lock<std::mutex> lock(mutex_);
  auto found = contexts_.end();
  marked_.wait(lock, [&] {
    found = contexts_.find(handle);
    return found == contexts_.end() ||
           (!found->second.is_being_read && found->second.marking == decltype(Context::marking){});
  });
  if (found != contexts_.end() && found->second.pauses++ == 0) read(found->second, false);
}

void EventTimer::resume(Address handle, bool has_ended) {
  const std::lock_guard<std::mutex> lock(mutex_);
  const auto found = contexts_.find(handle);
  if (found == contexts_.end()) return;
  if (found->second.pauses > 0) --found->second.pauses;
  if (!has_ended) return;
  for (auto& stream : found->second.events.streams) {
    if (stream.second.group) forget_group({&found->second, &stream.second});
  }
  contexts_.erase(found);
}

}  // namespace jx::inject
