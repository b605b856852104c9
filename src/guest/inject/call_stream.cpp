#include "guest/inject/call_stream.hpp"

#include <cuda.h>

#include <atomic>

#include "guest/guard/in_guest_code.hpp"
#include "guest/inject/driver.hpp"
#include "guest/inject/own_threads.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

constexpr useconds_t kFlushPeriodUs = 200000;
constexpr std::uint64_t kIdleFlushPeriodNs = 400000000;
constexpr std::uint64_t kLongestIdleFlushPeriodNs = 1000000000;
constexpr std::size_t kNameSlots = 1024;

struct Queues {
  std::vector<Call> calls;
  std::vector<Work> work;
  std::vector<ThreadSample> samples;
  std::vector<NamedRange> ranges;
  /// A name is known by its address. That could change hands if a module is unloaded, so each flush
  /// forgets them all.
  std::array<std::pair<const char*, std::uint32_t>, kNameSlots> names = {};
};

struct StreamState {
  std::mutex filling_mutex;
  std::mutex draining_mutex;  // This one is taken first.
  Queues* filling = new Queues;
  Queues* spare = new Queues;
  std::mutex contexts_mutex;
  std::unordered_map<Address, std::uint32_t> contexts = {{0, 0}};
};

StreamState* stream = nullptr;
std::uint64_t start_clock_ns = 0;
std::atomic<std::uint32_t> threads_seen{0};
thread_local std::uint32_t own_thread_number = 0;
std::atomic<int> captures{0};
std::atomic<bool> any_capture{false};
std::atomic<std::uint64_t> last_idle_flush_ns{0};
std::atomic<std::uint64_t> last_work_flush_ns{0};

/// This is held round each flush of the way in, so that none runs into the last.
std::atomic<bool> flushing{false};

/// A program that fills a queue between two flushes empties it itself.
template <class Row>
std::unique_lock<std::mutex> lock_with_room(std::vector<Row> Queues::*queue) {
  std::unique_lock<std::mutex> lock(stream->filling_mutex);
  while ((stream->filling->*queue).size() >= Batch::kMostRows) {
    lock.unlock();
    flush_queues();
    lock.lock();
  }
  return lock;
}

template <class Row>
void queue_row(std::vector<Row> Queues::*queue, const Row& row) {
  const auto lock = lock_with_room(queue);
  (stream->filling->*queue).push_back(row);
}

template <class Row>
void drain(Tag tag, std::vector<Row>& rows) {
  if (!rows.empty()) recorder().add(tag, batch_of(rows));
  rows.clear();
}

void flush_ended() {
  if (flushing.exchange(true)) return;
  way_in().flush_work(false);
  flush_queues();
  flushing = false;
}

void flush_for_ever() {
  for (;;) {
    ::usleep(kFlushPeriodUs);
    const InGuestCode in_guest_code;
    flush_ended();
  }
}

JX_SELDOM std::uint32_t shared_context_number(Address context) {
  const std::lock_guard<std::mutex> lock(stream->contexts_mutex);
  return stream->contexts.try_emplace(context, stream->contexts.size()).first->second;
}

/// CUlaunchConfig starts like this. A driver may be newer than the toolkit that we were built with.
struct LaunchConfig {
  unsigned extents[7];
  CUstream stream;
};
#if CUDA_VERSION >= 11080
static_assert(offsetof(LaunchConfig, stream) == offsetof(CUlaunchConfig, hStream));
#endif

}  // namespace

void start_call_stream() {
  stream = new StreamState;
  start_clock_ns = way_in().clock_ns();
  recorder().add(Tag::Note, Note{NoteKind::Started, read_clock_ns(CLOCK_REALTIME)});
  recorder().flush();
  start_own_thread(flush_for_ever);
}

std::uint64_t since_start(std::uint64_t clock_ns) {
  return clock_ns > start_clock_ns ? clock_ns - start_clock_ns : 0;
}

std::uint64_t now_ns() {
  return since_start(way_in().clock_ns());
}

std::uint32_t context_number(Address context) {
  thread_local std::pair<Address, std::uint32_t> last;
  if (last.first != context) last = {context, shared_context_number(context)};
  return last.second;
}

std::uint32_t take_thread_number() {
  if (own_thread_number == 0) own_thread_number = ++threads_seen;
  return own_thread_number;
}

std::uint32_t thread_number() {
  return own_thread_number;
}

Id stream_given(const Interception& seen) {
  const auto* config = seen.arguments.as<const LaunchConfig*>(arg::Config);
  const Id given = config != nullptr ? address_of(config->stream) : seen.arguments[arg::Stream];
  return given != 0 ? given : seen.form.per_thread ? kThreadStream : kLegacyStream;
}

Call describe(const Interception& seen) {
  const Arguments& given = seen.arguments;
  Call call{seen.form.kind,
            0,
            context_number(given[arg::Context] != 0 ? given[arg::Context] : seen.context),
            stream_given(seen),
            given[arg::Event],
            seen.form.flags,
            take_thread_number()};
  call.correlation = seen.correlation;
  call.result = seen.result;
  call.start_ns = seen.start_ns;
  return call;
}

void note_return(const Interception& seen, Call& call) {
  call.length_ns = std::max(now_ns(), call.start_ns) - call.start_ns;
  if (captures > 0) call.flags |= call_flag::kInCapture;
  if (seen.form.role == Role::EndCapture && captures > 0) --captures;
  if (call.result != CUDA_SUCCESS) return;
  if (seen.form.role == Role::BeginCapture) any_capture = ++captures > 0;
  if (call.kind == CallKind::CreateEvent) call.event = seen.arguments.at(arg::Made);
  if (call.kind != CallKind::CreateStream) return;
  call.stream = seen.arguments.at(arg::Made);
  if ((seen.arguments[arg::Flags] & CU_STREAM_NON_BLOCKING) != 0)
    call.flags |= call_flag::kNonBlocking;
}

bool is_being_captured(const Call& call) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (any_capture && call.stream != kLegacyStream)
    driver().is_capturing(static_cast<CUstream>(pointer_to(call.stream)), &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

bool is_any_capture_on() {
  return captures > 0;
}

void queue_call(const Call& call, const char* name) {
  const auto lock = lock_with_room(&Queues::calls);
  Queues& queues = *stream->filling;
  auto& slot = queues.names[(address_of(name) * 0x9e3779b97f4a7c15ULL >> 32U) % kNameSlots];
  if (slot.first != name) slot = {name, recorder().name_number(name)};
  Call& queued = queues.calls.emplace_back(call);
  // The flushing thread had the next call's memory last.
  for (std::size_t byte = 0; byte <= sizeof(Call); byte += 64)
    __builtin_prefetch(pointer_to(address_of(&queued + 1) + byte), 1);
  queued.name = slot.second;
}

void queue_work(const Work& work) {
  queue_row(&Queues::work, work);
}

void queue_sample(const ThreadSample& sample) {
  queue_row(&Queues::samples, sample);
}

void queue_range(const NamedRange& range) {
  queue_row(&Queues::ranges, range);
}

JX_APART void flush_queues() {
  const std::lock_guard<std::mutex> draining(stream->draining_mutex);
  {
    const std::lock_guard<std::mutex> lock(stream->filling_mutex);
    std::swap(stream->filling, stream->spare);
  }
  Queues& queues = *stream->spare;
  if (!queues.work.empty()) last_work_flush_ns = now_ns();
  drain(Tag::Samples, queues.samples);
  drain(Tag::Ranges, queues.ranges);
  drain(Tag::Works, queues.work);
  drain(Tag::Calls, queues.calls);
  queues.names = {};
  recorder().flush();
}

JX_APART void flush_if_due() {
  if (!way_in().flushes_best_when_idle()) return;
  const std::uint64_t now = now_ns();
  // While work comes out by itself, this is needed only for a thread whose buffer fills slowly.
  const bool work_flows = now < last_work_flush_ns + kIdleFlushPeriodNs;
  if (now < last_idle_flush_ns + (work_flows ? kLongestIdleFlushPeriodNs : kIdleFlushPeriodNs))
    return;
  last_idle_flush_ns = now;
  flush_ended();
}

void finish_call_stream() {
  constexpr int kMostWaits = 2000;
  for (int i = 0; flushing.exchange(true); ++i) {  // It is never given back.
    if (i == kMostWaits) return;
    ::usleep(1000);
  }
  way_in().flush_work(true);
  flush_queues();
  recorder().add(Tag::Note, Note{NoteKind::Ended});
  recorder().flush();
}

}  // namespace jx::inject
