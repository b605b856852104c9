// The events that EventTimer records before the program's call.

#include "guest/inject/call_stream.hpp"
#include "guest/inject/launch_sites.hpp"
#include "guest/inject/proxy/event_timer.hpp"
#include "guest/inject/proxy/launch_pauses.hpp"
#include "guest/inject/proxy/moved_bytes.hpp"
#include "guest/inject/proxy/timed_call.hpp"

namespace jx::inject {
namespace {

constexpr std::size_t kMostInGroup = 64;

/// cuDNN asks for its kernels again before each launch. Loads that come this often load nothing.
constexpr std::uint64_t kLoadPeriodNs = 1000000;

/// An event in an idle stream sets the GPU's clock against the host's.
constexpr std::uint64_t kIdleMarkPeriodNs = 10000000;

bool can_mark_group(const MarkedStream& stream, std::uint32_t thread) {
  return stream.group->may_be_marked && (stream.owner == 0 || stream.owner == thread);
}

/// Whether this call is the first work in a stream since it was idle. The program's own events and
/// staged uploads do not count, since they leave it all but idle.
bool ends_quiet(MarkedStream& stream, const Interception& seen, const Call& call) {
  if (!stream.is_quiet && !stream.is_idle) return false;
  const bool is_work =
      is_timed_as_launch(call) ||
      (call.kind == CallKind::Copy && wait_of(work_of_copy(seen), call) == CopyWait::Nothing);
  stream.is_quiet = !is_work;
  return is_work;
}

}  // namespace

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
  const bool sets_clock = ends_quiet(stream, seen, call) && now >= context.idle_mark_ns;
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
  if (call.kind != CallKind::Load) note_call_start(from, entered.at_ns);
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

}  // namespace jx::inject
