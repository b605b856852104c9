#include "guest/inject/check/driver.hpp"
#include "guest/inject/check/handlers.hpp"
#include "guest/inject/check/markers.hpp"

namespace jx::inject {
namespace {

void pass_on(const CheckedCall& call, const Record& record) {
  call.watcher()->order(record);
}

template <Call Kind>
void on_wait(CheckedCall& call) {
  if (call.succeeded() && (Kind != Call::WaitEvent || !call.is_captured())) {
    pass_on(call, call.record(Kind));
  }
}

void on_context_wait(CheckedCall& call) {
  Record record{Call::SyncDevice, 0, call.as<Id>() != 0 ? call.as<Id>() : call.context()};
  if (call.succeeded()) pass_on(call, record);
}

/// It succeeds only once both events have happened.
void on_elapsed_time(CheckedCall& call) {
  const auto& p = call.as<cuEventElapsedTime_params>();
  for (CUevent event : {p.hStart, p.hEnd}) {
    if (call.succeeded()) pass_on(call, {Call::SyncEvent, 0, call.context(), 0, address_of(event)});
  }
}

void on_record(CheckedCall& call) {
  check_contexts(call, Call::RecordEvent);
  if (call.succeeded() && !call.is_captured()) pass_on(call, call.record(Call::RecordEvent));
}

void on_new_stream(CheckedCall& call) {
  Record record{Call::CreateStream, 0, call.context(), call.basics().stream};
  if (call.basics().has(api_flag::kNonBlocking)) record.stream_kind = StreamKind::NonBlocking;
  if (call.succeeded()) pass_on(call, record);
}

void on_new_event(CheckedCall& call) {
  if (call.succeeded())
    pass_on(call, {Call::CreateEvent, 0, call.context(), 0, *call.as<const Id*>()});
}

// Two host functions of our own go round the program's, to say when it runs.

template <void (Watcher::*Tell)(Id)>
void tell_of_host_function(void* number) {
  const Intrusion intrusion;
  if (Session* session = Session::current()) (*session->lock().*Tell)(address_of(number));
}

void before_host_function(CheckedCall& call) {
  if (call.is_captured()) return;
  const Origin origin = call.place();
  const Id number = call.watcher()->add_host_function(origin);
  call.memo() = number + 1;
  driver().launch_host_function(call.stream(), tell_of_host_function<&Watcher::begin_host_function>,
                                pointer_to(number));
}

void after_host_function(CheckedCall& call) {
  if (call.memo() == 0) return;
  driver().launch_host_function(call.stream(), tell_of_host_function<&Watcher::end_host_function>,
                                pointer_to(call.memo() - 1));
}

template <bool HostToo>
void on_unseen_ordering(CheckedCall& call) {
  call.watcher()->judge().note_unseen_ordering(HostToo);
}

}  // namespace

void check_contexts(const CheckedCall& call, Call kind) {
  const bool is_refused =
      call.result() == CUDA_ERROR_INVALID_HANDLE || call.result() == CUDA_ERROR_INVALID_CONTEXT;
  // A copy may go into any context's stream.
  if (!is_refused && !(call.succeeded() && kind != Call::Copy)) return;
  const Record unsited = call.record(kind);
  if (!call.watcher()->mixes_contexts(unsited)) return;
  const Record record = call.record(kind, true);
  call.watcher()->report_contexts(record, call.result());
}

void add_order_handlers(HandlerTable& table) {
  table["cuStreamSynchronize"].leave = table["cuStreamQuery"].leave = on_wait<Call::SyncStream>;
  table["cuEventSynchronize"].leave = table["cuEventQuery"].leave = on_wait<Call::SyncEvent>;
  table["cuCtxSynchronize"].leave = on_wait<Call::SyncDevice>;
  table["cuCtxSynchronize_v2"].leave = on_context_wait;
  table["cuEventElapsedTime"].leave = table["cuEventElapsedTime_v2"].leave = on_elapsed_time;
  table["cuStreamWaitEvent"].leave = on_wait<Call::WaitEvent>;
  table["cuEventRecord"].leave = table["cuEventRecordWithFlags"].leave = on_record;
  table["cuStreamCreate"].leave = table["cuStreamCreateWithPriority"].leave = on_new_stream;
  table["cuEventCreate"].leave = on_new_event;
  table["cuStreamDestroy_v2"].enter = [](CheckedCall& call) {
    call.watcher()->destroy_stream(call.as<Id>());
  };
  for (const char* name : {"cuLaunchHostFunc", "cuLaunchHostFunc_v2", "cuStreamAddCallback"}) {
    table[name] = {before_host_function, after_host_function};
  }
  for (const char* name :
       {"cuStreamBeginCapture", "cuStreamBeginCapture_v2", "cuStreamBeginCaptureToGraph"}) {
    table[name].enter = [](CheckedCall& /*call*/) { note_capture(); };
  }
  for (const char* name :
       {"cuCtxDestroy_v2", "cuDevicePrimaryCtxRelease", "cuDevicePrimaryCtxRelease_v2",
        "cuDevicePrimaryCtxReset", "cuDevicePrimaryCtxReset_v2"}) {
    table[name].enter = [](CheckedCall& call) { settle_suspicions(call.session()); };
  }
  for (const char* name :
       {"cuEGLStreamConsumerAcquireFrame", "cuEGLStreamProducerReturnFrame",
        "cuEventCreateFromEGLSync", "cuEventCreateFromNVNSync", "cuIpcOpenEventHandle",
        "cuGraphicsMapResources", "cuWaitExternalSemaphoresAsync", "cuCtxWaitEvent",
        "cuGreenCtxWaitEvent"}) {
    table[name].enter = on_unseen_ordering<false>;
  }
  for (const char* name :
       {"cuStreamWriteValue32", "cuStreamWriteValue64", "cuStreamWaitValue32",
        "cuStreamWaitValue64", "cuStreamBatchMemOp", "cuSignalExternalSemaphoresAsync",
        "cuCtxRecordEvent", "cuGreenCtxRecordEvent"}) {
    table[name].enter = table[name + std::string("_v2")].enter = on_unseen_ordering<true>;
  }
}

}  // namespace jx::inject
