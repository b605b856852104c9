#include "guest/inject/check/handlers.hpp"
#include "guest/inject/check/markers.hpp"
#include "guest/inject/check/observer.hpp"

namespace jx::inject {
namespace {

void pass_on(CheckedCall& checked) {
  if (checked.succeeded()) checked.watcher()->order(checked.call);
}

void on_new_stream(CheckedCall& checked) {
  pass_on(checked);
  if (checked.succeeded()) note_new_stream(checked);
}

void before_stream_goes(CheckedCall& checked) {
  note_stream_ending(checked);
  checked.watcher()->destroy_stream(checked.call.stream);
}

void on_event_in_stream(CheckedCall& checked) {
  if (checked.call.kind == CallKind::RecordEvent) check_contexts(checked);
  if (!checked.is_captured()) pass_on(checked);
}

/// The call succeeds only once both events have happened.
void on_elapsed_time(CheckedCall& checked) {
  for (const arg::Arg event : {arg::Event, arg::SecondEvent}) {
    if (checked.succeeded())
      checked.watcher()->order({CallKind::SyncEvent, 0, 0, 0, checked.arguments()[event]});
  }
}

// Two host functions of our own go round the program's, to say when it runs.

thread_local std::optional<Id> enqueued_function;

template <void (Watcher::*Tell)(Id)>
void tell_of_host_function(void* number) {
  const InGuestCode in_guest_code;
  if (Session* session = Session::current()) (*session->lock().*Tell)(address_of(number));
}

void before_host_function(CheckedCall& checked) {
  enqueued_function.reset();
  if (checked.is_captured()) return;
  enqueued_function = checked.watcher()->add_host_function(checked.call);
  driver().launch_host_function(checked.stream(),
                                tell_of_host_function<&Watcher::begin_host_function>,
                                pointer_to(*enqueued_function));
}

void after_host_function(CheckedCall& checked) {
  if (!enqueued_function) return;
  driver().launch_host_function(checked.stream(),
                                tell_of_host_function<&Watcher::end_host_function>,
                                pointer_to(*enqueued_function));
}

void on_unseen_ordering(CheckedCall& checked) {
  const bool tells_host = checked.seen.form.role == Role::TellsHost;
  const Session::Locked watcher = checked.watcher();
  watcher->judge().note_unseen_ordering(tells_host);
  if (tells_host) watcher->log().count(Counted::UnseenOrdering);
}

/// For all that we know, the call waits for any stream.
void on_unknown_call(CheckedCall& checked) {
  resolve_possible_hazards(checked.session);
  const Session::Locked watcher = checked.watcher();
  watcher->judge().note_unseen_ordering(true);
  watcher->log().count(Counted::UnknownCalls);
}

}  // namespace

void check_contexts(CheckedCall& checked) {
  const Call& call = checked.call;
  const bool is_refused =
      call.result == CUDA_ERROR_INVALID_HANDLE || call.result == CUDA_ERROR_INVALID_CONTEXT;
  // A copy may go into any context's stream.
  const bool is_copy = call.kind == CallKind::Copy || call.kind == CallKind::Memset;
  if (!is_refused && (is_copy || !checked.succeeded())) return;
  if (!checked.watcher()->mixes_contexts(call)) return;
  checked.located();
  checked.watcher()->report_contexts(call);
}

CallHandlers order_handlers(const DriverCall& form) {
  switch (form.role) {
    case Role::ElapsedTime:
      return {nullptr, on_elapsed_time};
    case Role::DestroysStream:
      return {before_stream_goes};
    case Role::EndsContext:
      return {[](CheckedCall& checked) { resolve_possible_hazards(checked.session); }};
    case Role::Unknown:
      return {on_unknown_call};
    case Role::OrdersUnseen:
    case Role::TellsHost:
      return {on_unseen_ordering};
    default:
      break;
  }
  switch (form.kind) {
    case CallKind::SyncStream:
    case CallKind::SyncEvent:
    case CallKind::SyncDevice:
    case CallKind::CreateEvent:
      return {nullptr, pass_on};
    case CallKind::CreateStream:
      return {nullptr, on_new_stream};
    case CallKind::RecordEvent:
    case CallKind::WaitEvent:
      return {nullptr, on_event_in_stream};
    case CallKind::HostFunction:
      return {before_host_function, after_host_function};
    default:
      return {};
  }
}

}  // namespace jx::inject
