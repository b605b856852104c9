#include "core/model/gpu_faults.hpp"
#include "guest/inject/check/graphs.hpp"
#include "guest/inject/check/handlers.hpp"
#include "guest/inject/check/kernels.hpp"
#include "guest/inject/check/markers.hpp"
#include "guest/inject/check/observer.hpp"
#include "guest/inject/copies.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

/// What a call is about to enqueue. The way in leaves it for the way out, unless a launch needed
/// no preparing.
struct Pending {
  std::shared_ptr<const EnqueuedWork> work;
  std::vector<Access> prepared;
  std::shared_ptr<Observation> observation;
};
thread_local Pending* pending_work = nullptr;

std::shared_ptr<const EnqueuedWork> work_of(const CheckedCall& checked) {
  const Arguments& given = checked.arguments();
  if (checked.call.kind == CallKind::GraphLaunch)
    return work_of_graph(given.as<CUgraphExec>(arg::Subject));
  auto work = std::make_shared<EnqueuedWork>();
  if (checked.call.kind == CallKind::Launch) {
    bool is_read = false;
    work->operations.push_back(kernel_operation(launch_given(given), checked.seen.kernel, is_read));
    work->unread_kernels = is_read ? 0 : 1;
  } else {
    work->operations = {copy_operation(checked.seen.form, given)};
    work->operations[0].name = recorder().name_number(checked.seen.function);
  }
  return work;
}

void begin_work(CheckedCall& checked) {
  pending_work = nullptr;
  if (checked.is_captured()) return;
  auto pending = std::make_unique<Pending>();
  pending->work = work_of(checked);
  resolve_possible_hazards(checked.session);
  if (!pending->work->signals_host)
    pending->prepared = checked.watcher()->prepare(pending->work->operations);
  if (checked.call.kind <= CallKind::GraphLaunch) {
    pending->observation = observe_launch(checked, *pending->work);
  } else if (!checked.watcher()->space().is_librarys_own(pending->work->operations.front())) {
    note_stream_in_use(checked.seen);
  }
  pending_work = pending.release();
}

/// Returns whether a kernel now holds guarded memory.
bool enqueue(Watcher& watcher, const Call& call, const Pending& pending) {
  const EnqueuedWork& work = *pending.work;
  const auto order = [&](CallKind kind, Id event) {
    watcher.order({kind, 0, call.context, call.stream, event, 0, call.thread});
  };
  // A graph's nodes are taken to run in turn, after all its waits and before all its events.
  for (const Id event : work.awaited_events) order(CallKind::WaitEvent, event);
  WorkNotes notes{nullptr, pending.observation};
  if (work.is_graph) notes.graph = {pending.work, &work.operations};
  const bool holds =
      !work.signals_host && watcher.enqueue(call, work.operations, pending.prepared, notes);
  if (work.signals_host) {
    order(CallKind::WaitEvent, 0);
    order(CallKind::SyncStream, 0);
  }
  for (const Id event : work.recorded_events) order(CallKind::RecordEvent, event);
  watcher.log().count(Counted::UnreadKernels, work.unread_kernels);
  if (work.has_unread_nodes) watcher.log().count(Counted::UnreadWork);
  return holds;
}

/// Blocks until the launch has ended. That is not a wait of the program's, and releases nothing.
void serialize(CheckedCall& checked, const Operations& operations) {
  Call culprit = checked.located();
  culprit.result = static_cast<std::uint32_t>(driver().synchronize(checked.stream()));
  if (operations.size() == 1) culprit.name = operations.front().name;
  if (gpu_fault_name(culprit.result) != nullptr) checked.watcher()->report_gpu_fault(culprit, true);
}

/// Most launches come this way, which takes nothing from the heap. False if this one cannot.
bool enqueue_packed(CheckedCall& checked) {
  static auto* const operations = new Operations(1);  // The watcher's lock guards it.
  if (!checked.succeeded() || check_options().serialize) return false;
  const Call& call = checked.located();
  const Session::Locked watcher = checked.watcher();
  if (watcher->space().has_arrays() || !pack_known_launch(checked.arguments(), operations->front()))
    return false;
  watcher->enqueue(call, *operations, {});
  return true;
}

void end_work(CheckedCall& checked) {
  check_contexts(checked);
  const std::unique_ptr<Pending> prepared(std::exchange(pending_work, nullptr));
  if (!prepared &&
      (checked.call.kind != CallKind::Launch || checked.is_captured() || enqueue_packed(checked)))
    return;
  Pending unprepared;
  Pending* pending = prepared ? prepared.get() : &unprepared;
  if (pending->observation) end_observation(checked, *pending->observation);
  const Call& call = checked.located();
  // A kernel's module may have been loaded only by this very call.
  if (call.kind == CallKind::Launch && (!pending->work || pending->work->unread_kernels > 0))
    pending->work = work_of(checked);
  const bool is_copy = call.kind == CallKind::Copy || call.kind == CallKind::Memset;
  if (!checked.succeeded()) {
    const Session::Locked watcher = checked.watcher();
    watcher->abandon(pending->prepared);
    if (is_copy) watcher->check_refused(call, pending->work->operations);
    return;
  }
  if (enqueue(*checked.watcher(), call, *pending)) mark_stream(checked);
  if (!is_copy && check_options().serialize) serialize(checked, pending->work->operations);
}

void after_unread_work(CheckedCall& checked) {
  const Session::Locked watcher = checked.watcher();
  watcher->may_have_waited();
  watcher->log().count(Counted::UnreadWork);
}

}  // namespace

CallHandlers work_handlers(const DriverCall& form) {
  if (form.role == Role::Unread) {
    return {[](CheckedCall& checked) { resolve_possible_hazards(checked.session); },
            after_unread_work};
  }
  if (form.kind > CallKind::Copy || form.kind == CallKind::HostFunction) return {};
  return {begin_work, end_work};
}

}  // namespace jx::inject
