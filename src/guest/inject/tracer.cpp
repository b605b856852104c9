// What `trace` does with the driver's calls.

#include <cuda.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <utility>

#include "guest/inject/call_stream.hpp"
#include "guest/inject/launch_sites.hpp"
#include "guest/inject/recorder.hpp"
#include "guest/inject/sampling/callers.hpp"
#include "guest/inject/sampling/managed_faults.hpp"
#include "guest/inject/sampling/sampler.hpp"
#include "guest/inject/sudden_exit.hpp"

namespace jx::inject {
namespace {

/// Queries further apart than this have other work between them, and are no polling loop.
constexpr std::uint64_t kLongestPollGapNs = 20000000;

std::atomic<bool> recording{false};
std::atomic<std::uint64_t> unknown_calls{0};

/// This needs no destructor, so it can be used while its thread ends.
struct ThreadState {
  std::uint64_t cpu_at_entry_ns;
  bool in_call;
  int failed_queries;
  const char* query_name;
  Call* poll;  ///< The run of failed queries so far, if any.
  Caller* caller;
};
thread_local ThreadState state{};

JX_SELDOM std::uint64_t thread_cpu_ns() {
  return read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

void end_recording() {
  // A signal handler may call exit() in the middle of a call, with our locks or CUPTI's held.
  if (!recording.exchange(false) || state.in_call) return;
  if (unknown_calls > 0) recorder().add(Tag::Count, Count{Counted::UnknownCalls, unknown_calls});
  stop_sampling();
  finish_call_stream();
}

JX_SELDOM void start_recording() {
  start_call_stream();
  if (!way_in().start_timing_work()) return;
  start_sampling();
  recording = true;
  // CUDA is unusable in a fork, and a flush there hangs.
  ::pthread_atfork(nullptr, nullptr, [] { recording = false; });
  std::atexit(end_recording);
  tell_of_sudden_exit(tracer());
}

/// One failed query is a look, and two or more are a wait.
JX_SELDOM void end_poll(std::uint32_t flag) {
  const std::unique_ptr<Call> poll(std::exchange(state.poll, nullptr));
  if (std::exchange(state.failed_queries, 0) < 2) return;
  state.caller->block_until(0);
  poll->flags |= flag;
  poll->cpu_ns = thread_cpu_ns() - poll->cpu_start_ns;
  note_blocking_site(poll->site);
  queue_call(*poll, state.query_name);
}

JX_SELDOM void add_query(const Call& query, const Interception& seen) {
  if (state.poll != nullptr && query.start_ns > state.poll->end_ns() + kLongestPollGapNs)
    end_poll(call_flag::kGaveUp);
  // In a loop over several streams, one that is done does not end the wait for another.
  const bool is_awaited = state.poll != nullptr && query.stream == state.poll->stream &&
                          query.event == state.poll->event;
  if (query.result == CUDA_SUCCESS && !is_awaited) return;
  if (state.poll == nullptr) {
    state.poll = new Call(query);
    state.poll->result = CUDA_SUCCESS;
    state.poll->cpu_start_ns = thread_cpu_ns();
  }
  Call& poll = *state.poll;
  poll.kind = query.kind;
  poll.stream = query.stream;
  poll.event = query.event;
  // A program does not say when it gives a poll up, so the poll lasts while queries keep their
  // pace.
  if (state.failed_queries >= 2)
    state.caller->block_until(query.end_ns() + 2 * (query.end_ns() - poll.end_ns()));
  poll.length_ns = query.end_ns() - poll.start_ns;
  state.query_name = seen.function;
  if (query.result == CUDA_SUCCESS) {
    end_poll(0);
    flush_if_due();
  } else if (state.failed_queries < 2 && ++state.failed_queries == 2) {
    poll.site = current_site(seen);
  }
}

/// Such a call is given its CPU time, which costs too much for every launch.
bool is_timed_on_cpu(const DriverCall& form) {
  return Call::may_block(form.kind, form.flags) && form.role != Role::Query;
}

/// A record for each would fill the recording, so only each power of two gets one, and the last.
JX_SELDOM void count_unknown_call() {
  const std::uint64_t count = ++unknown_calls;
  if ((count & (count - 1)) == 0) recorder().add(Tag::Count, Count{Counted::UnknownCalls, count});
}

void give_site(const Interception& seen, Call& call) {
  const bool is_exact = call.may_block() || call.result != CUDA_SUCCESS;
  const bool is_split = is_exact || call.length_ns > kHeldUpNs;
  const bool is_launch = call.kind <= CallKind::Memset && call.kind != CallKind::HostFunction;
  if (call.site == 0 && is_launch && !is_exact) call.site = launch_site(seen).site;
  if (call.site == 0 && is_split) call.site = current_site(seen);
  if (!is_split && call.site != 0) call.flags |= call_flag::kNotHeldUp;
  if (call.may_block()) note_blocking_site(call.site);
}

void record(const Interception& seen) {
  // cuDNN asks for its kernels again before each launch.
  if (seen.form.kind == CallKind::Load && now_ns() <= seen.start_ns + kHeldUpNs) return;
  Call call = describe(seen);
  note_return(seen, call);
  way_in().after_timed_call(seen, call);
  if (seen.form.role == Role::Unknown) count_unknown_call();
  if (!call.is_saved()) return;
  if (seen.form.role == Role::Query &&
      (call.result == CUDA_SUCCESS || call.result == CUDA_ERROR_NOT_READY)) {
    return add_query(call, seen);
  }
  if (state.poll != nullptr) end_poll(call_flag::kGaveUp);
  if (is_timed_on_cpu(seen.form)) {
    call.cpu_start_ns = state.cpu_at_entry_ns;
    call.cpu_ns = thread_cpu_ns() - call.cpu_start_ns;
    if (call.result == CUDA_SUCCESS) follow_managed_memory(seen.form, seen.arguments);
  }
  // The clocks have been read, so finding the line is not billed to the call.
  give_site(seen, call);
  queue_call(call, call.kind == CallKind::Launch ? seen.kernel : seen.function);
  if (call.result != CUDA_SUCCESS) {
    flush_queues();
  } else if (call.is_sync() || (call.kind == CallKind::Copy && call.has(call_flag::kSynchronous))) {
    flush_if_due();
  }
}

class Tracer : public Subscriber {
 public:
  JX_EACH_LAUNCH bool wants(const DriverCall& form) const override {
    // Of the calls that are not saved, these decide where an event may go.
    return form.is_saved() || (form.role != Role::None && form.role != Role::ElapsedTime &&
                               form.role <= Role::SetsGraph && !form.is_for_proxy());
  }

  JX_EACH_LAUNCH void on_enter(const Interception& seen) override {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    if (!recording) ::pthread_once(&started, start_recording);
    if (!recording) return;
    state.in_call = true;
    if (state.caller == nullptr) state.caller = &add_caller(take_thread_number());
    if (is_timed_on_cpu(seen.form)) {
      state.caller->block_until(Caller::kReturn);
      state.cpu_at_entry_ns = thread_cpu_ns();
    }
    const auto start_ns = way_in().before_timed_call(seen);
    seen.start_ns = start_ns ? *start_ns : now_ns();
  }

  JX_EACH_LAUNCH void on_leave(const Interception& seen) override {
    if (!recording || state.caller == nullptr) return;
    if (is_timed_on_cpu(seen.form)) state.caller->block_until(0);
    record(seen);
    state.in_call = false;
  }

  void on_process_ending() override { end_recording(); }
};

}  // namespace

Subscriber& tracer() {
  static auto* const instance = new Tracer;
  return *instance;
}

}  // namespace jx::inject
