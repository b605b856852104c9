#include "guest/inject/callbacks.hpp"

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <ctime>

#include "guest/inject/activity.hpp"
#include "guest/inject/call_queue.hpp"
#include "guest/inject/call_sites.hpp"
#include "guest/inject/driver_calls.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

using Role = DriverCall::Role;

/// A launch takes microseconds, unless its queue is full or its kernel has to be loaded.
constexpr std::uint64_t kHeldUpNs = 50000;

/// Queries further apart than this have other work between them, and are no polling loop.
constexpr std::uint64_t kLongestPollGapNs = 20000000;

std::array<std::optional<DriverCall>, kMostFunctions> driver_calls;
std::atomic<bool> recording{false};
std::atomic<std::uint32_t> threads_seen{0};
std::atomic<int> captures{0};

/// Needs no destructor, so it can be used while its thread ends.
struct ThreadState {
  std::uint32_t number;
  std::uint64_t cpu_at_entry_ns;
  bool in_call;
  int failed_queries;
  const char* query_name;
  ApiCall poll;  ///< The run of queries so far.
};
thread_local ThreadState state{};

std::uint64_t thread_cpu_ns() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<std::uint64_t>(time.tv_sec * 1000000000LL + time.tv_nsec);
}

__attribute__((cold)) void start_recording() {
  note_start();
  if (!start_activity()) return;
  recording = true;
  // CUDA is unusable in a fork, and a flush there hangs.
  ::pthread_atfork(nullptr, nullptr, [] { recording = false; });
  std::atexit([] {
    // A signal handler may call exit() in the middle of a call, with our locks or CUPTI's held.
    if (recording.exchange(false) && !state.in_call) finish_activity();
  });
}

/// One failed query is a look, and two or more are a wait.
void end_poll(std::uint32_t flag) {
  if (state.failed_queries >= 2) {
    state.poll.flags |= flag;
    state.poll.cpu_ns = thread_cpu_ns() - state.poll.cpu_start_ns;
    queue_call(state.poll, state.query_name);
  }
  state.failed_queries = 0;
}

__attribute__((noinline)) void add_query(const ApiCall& query, CUpti_CallbackId id,
                                         const char* name) {
  if (query.start_ns > state.poll.end_ns() + kLongestPollGapNs) end_poll(api_flag::kGaveUp);
  // In a loop over several streams, one that is done does not end the wait for another.
  const bool is_awaited = state.failed_queries > 0 && query.stream == state.poll.stream &&
                          query.event == state.poll.event;
  if (query.result == CUDA_SUCCESS && !is_awaited) return;
  if (state.failed_queries == 0) {
    state.poll = query;
    state.poll.result = CUDA_SUCCESS;
    state.poll.cpu_start_ns = thread_cpu_ns();
  }
  ApiCall& poll = state.poll;
  poll.kind = query.kind;
  poll.stream = query.stream;
  poll.event = query.event;
  poll.length_ns = query.end_ns() - poll.start_ns;
  state.query_name = name;
  if (query.result == CUDA_SUCCESS) {
    end_poll(0);
    flush_if_due();
  } else if (state.failed_queries < 2 && ++state.failed_queries == 2) {
    poll.site = current_site(id);
  }
}

ApiCall describe_call(const DriverCall& known, const CUpti_CallbackData& data) {
  ApiCall call;
  call.start_ns = *data.correlationData;
  call.length_ns = std::max(now_ns(), call.start_ns) - call.start_ns;
  call.kind = known.kind;
  call.flags = known.flags | (captures > 0 ? api_flag::kInCapture : 0);
  if (state.number == 0) state.number = ++threads_seen;
  call.thread = state.number;
  call.correlation = data.correlationId;
  call.context = data.contextUid;
  call.result = static_cast<std::uint32_t>(*static_cast<const CUresult*>(data.functionReturnValue));
  known.read_into(call, data.functionParams);
  return call;
}

void on_exit_from(const DriverCall& known, CUpti_CallbackId id, const CUpti_CallbackData& data) {
  ApiCall call = describe_call(known, data);
  if (known.role == Role::BeginCapture || known.role == Role::EndCapture) {
    if (known.role == Role::BeginCapture && call.result == CUDA_SUCCESS) ++captures;
    if (known.role == Role::EndCapture && captures > 0) --captures;
    return;
  }
  if (known.role == Role::Query &&
      (call.result == CUDA_SUCCESS || call.result == CUDA_ERROR_NOT_READY)) {
    return add_query(call, id, data.functionName);
  }
  if (state.failed_queries > 0) end_poll(api_flag::kGaveUp);
  if (known.may_block() && known.role == Role::Plain) {
    call.cpu_start_ns = state.cpu_at_entry_ns;
    call.cpu_ns = thread_cpu_ns() - call.cpu_start_ns;
  }
  // After the clocks are read, so that finding the line is not billed to the call.
  if (known.may_block() || call.length_ns > kHeldUpNs || call.result != CUDA_SUCCESS) {
    call.site = current_site(id);
  }
  queue_call(call, call.kind == ApiKind::Launch ? data.symbolName : data.functionName);
  if (call.result != CUDA_SUCCESS) {
    drain_calls();
    recorder().flush();  // the program may be about to abort
  } else if (call.has(api_flag::kSynchronous) || call.is_sync()) {
    flush_if_due();
  }
}

}  // namespace

bool note_traced_call(CUpti_CallbackId id, const char* name) {
  driver_calls.at(id) = driver_call_named(name);
  return driver_calls[id].has_value();
}

void CUPTIAPI on_traced_call(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId id,
                             const void* callback_data) {
  static pthread_once_t started = PTHREAD_ONCE_INIT;
  if (!recording) ::pthread_once(&started, start_recording);
  if (!recording || id >= kMostFunctions || !driver_calls[id]) return;
  const DriverCall& known = *driver_calls[id];
  const auto& data = *static_cast<const CUpti_CallbackData*>(callback_data);
  state.in_call = true;
  if (data.callbackSite == CUPTI_API_EXIT) {
    on_exit_from(known, id, data);
    state.in_call = false;
    return;
  }
  if (known.may_block() && known.role == Role::Plain) state.cpu_at_entry_ns = thread_cpu_ns();
  *data.correlationData = now_ns();
}

}  // namespace jx::inject
