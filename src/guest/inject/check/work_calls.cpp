#include "core/model/gpu_faults.hpp"
#include "guest/inject/check/copies.hpp"
#include "guest/inject/check/graphs.hpp"
#include "guest/inject/check/handlers.hpp"
#include "guest/inject/check/kernels.hpp"
#include "guest/inject/check/markers.hpp"

namespace jx::inject {
namespace {

/// What a call is about to enqueue. The way in leaves it in the call's memo for the way out.
struct Pending {
  std::shared_ptr<const Workload> work;
  std::vector<AddressRange> prepared;
};

void begin_work(const CheckedCall& call, std::shared_ptr<const Workload> work) {
  if (call.is_captured()) return;
  auto pending = std::make_unique<Pending>();
  pending->work = std::move(work);
  settle_suspicions(call.session());
  if (!pending->work->signals_host)
    pending->prepared = call.watcher()->prepare(pending->work->operations);
  call.memo() = address_of(pending.release());
}

/// Returns whether a kernel now holds guarded memory.
bool enqueue(Watcher& watcher, const Origin& origin, const Pending& pending) {
  const Workload& work = *pending.work;
  const auto order = [&](Call kind, Id event) {
    watcher.order({kind, 0, origin.context, origin.stream, event});
  };
  // A graph's nodes are taken to run in turn, after all its waits and before all its events.
  for (const Id event : work.awaited_events) order(Call::WaitEvent, event);
  const bool holds =
      !work.signals_host && watcher.enqueue(origin, work.operations, pending.prepared);
  if (work.signals_host) {
    order(Call::WaitEvent, 0);
    order(Call::SyncStream, 0);
  }
  for (const Id event : work.recorded_events) order(Call::RecordEvent, event);
  watcher.ledger().count(Counted::UnreadKernels, work.unread_kernels);
  if (work.has_unread_nodes) watcher.ledger().count(Counted::UnreadWork);
  return holds;
}

/// Blocks until the launch has ended. That is not a wait of the program's, and releases nothing.
void serialize(const CheckedCall& call, const Origin& origin, const Operations& operations) {
  const CUresult result = driver().synchronize(call.stream());
  if (gpu_fault_name(result) == nullptr) return;
  const std::uint32_t name = operations.size() == 1 ? operations.front().name : call.name();
  call.watcher()->report_gpu_fault(origin, name, result, true);
}

void end_work(CheckedCall& call) {
  const bool is_copy = call.basics().kind == ApiKind::Copy || call.basics().kind == ApiKind::Memset;
  check_contexts(call, is_copy ? Call::Copy : Call::Launch);
  const std::unique_ptr<Pending> pending(static_cast<Pending*>(pointer_to(call.memo())));
  if (!pending) return;
  const Origin origin = call.origin();
  if (!call.succeeded()) {
    const Session::Locked watcher = call.watcher();
    watcher->abandon(pending->prepared);
    if (is_copy) watcher->check_refused(origin, pending->work->operations);
    return;
  }
  if (enqueue(*call.watcher(), origin, *pending)) mark_stream(call, origin.stream);
  if (!is_copy && check_options().serialize) serialize(call, origin, pending->work->operations);
}

struct Launch {
  CUfunction function;
  void** parameters;
  void** extra;
};

Launch plain_launch(const CheckedCall& call) {
  const auto& p = call.as<cuLaunchKernel_params>();
  return {p.f, p.kernelParams, p.extra};
}

Launch cooperative_launch(const CheckedCall& call) {
  const auto& p = call.as<cuLaunchCooperativeKernel_params>();
  return {p.f, p.kernelParams, nullptr};
}

Launch launch_after_config(const CheckedCall& call) {
  return call.as<std::pair<const void*, Launch>>().second;
}

std::shared_ptr<const Workload> work_of_launch(const CheckedCall& call, const Launch& launch) {
  auto work = std::make_shared<Workload>();
  bool is_read = false;
  work->operations.push_back(kernel_operation(launch.function, call.data().symbolName,
                                              launch.parameters, launch.extra, is_read));
  work->unread_kernels = is_read ? 0 : 1;
  return work;
}

template <Launch (*Read)(const CheckedCall&)>
CallHandlers launch_handlers() {
  return {[](CheckedCall& call) { begin_work(call, work_of_launch(call, Read(call))); },
          [](CheckedCall& call) {
            // Its module may have been loaded only by this very call.
            auto* pending = static_cast<Pending*>(pointer_to(call.memo()));
            if (pending != nullptr && pending->work->unread_kernels > 0) {
              pending->work = work_of_launch(call, Read(call));
            }
            end_work(call);
          }};
}

void before_copy(CheckedCall& call) {
  std::string function = call.data().functionName;
  strip_stream_suffix(function);
  Operation copy = copy_readers().at(function)(call.data().functionParams);
  copy.name = call.name();
  copy.synchronous = function.find("Async") == std::string::npos;
  auto work = std::make_shared<Workload>();
  work->operations.push_back(std::move(copy));
  begin_work(call, std::move(work));
}

void after_unread_work(CheckedCall& call) {
  const Session::Locked watcher = call.watcher();
  watcher->may_have_waited();
  watcher->ledger().count(Counted::UnreadWork);
}

}  // namespace

void add_work_handlers(HandlerTable& table) {
  table["cuLaunchKernel"] = launch_handlers<plain_launch>();
  table["cuLaunchCooperativeKernel"] = launch_handlers<cooperative_launch>();
  table["cuLaunchKernelEx"] = launch_handlers<launch_after_config>();
  table["cuGraphLaunch"] = {
      [](CheckedCall& call) { begin_work(call, work_of_graph(call.as<CUgraphExec>())); }, end_work};
  for (const auto& reader : copy_readers()) table[reader.first] = {before_copy, end_work};
  for (const char* name :
       {"cuMemcpy3DPeer", "cuMemcpy3DPeerAsync", "cuMemcpyBatchAsync", "cuMemcpyBatchAsync_v2",
        "cuMemcpy3DBatchAsync", "cuMemcpy3DBatchAsync_v2", "cuLaunchCooperativeKernelMultiDevice",
        "cuLaunchGridAsync"}) {
    table[name] = {[](CheckedCall& call) { settle_suspicions(call.session()); }, after_unread_work};
  }
}

}  // namespace jx::inject
