#include "guest/inject/proxy/event_timer.hpp"

#include "core/graph/run_graph.hpp"
#include "guest/inject/call_stream.hpp"
#include "guest/inject/proxy/timed_call.hpp"

namespace jx::inject {
namespace {

/// Events that only tell lines apart come at most this often, once a burst of them is spent.
constexpr std::uint64_t kEventPeriodNs = 100000;
constexpr std::uint64_t kEventBurst = 32;

/// An event that takes longer than this to record is held up by a full queue.
constexpr std::chrono::milliseconds kLongestMarking{1};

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
