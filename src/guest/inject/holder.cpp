// What `compare --live` does with the driver's calls. It lets the tracer have them until the tool
// has found the loop. From then on it leaves launches alone, and holds the program at the end of a
// frame between its turns.

#include <cuda.h>

#include <cerrno>
#include <mutex>

#include "core/model/turn_table.hpp"
#include "guest/inject/call_sites.hpp"
#include "guest/inject/call_stream.hpp"

namespace jx::inject {
namespace {

using injection::TurnTable;
using Phase = TurnTable::Phase;

/// The tracer's own thread writes too seldom for a trace this short.
constexpr std::uint64_t kTraceFlushPeriodNs = 50000000;

bool can_end_frame(const DriverCall& form) {
  return form.kind == CallKind::Copy ||
         (form.kind >= CallKind::SyncStream && form.kind <= CallKind::SyncDevice);
}

class Holder : public Subscriber {
 public:
  explicit Holder(TurnTable& table) : table_(table) {}

  bool wants(const DriverCall& form) const override {
    return can_end_frame(form) || form.kind == CallKind::Allocate || is_traced(form);
  }

  void on_enter(const Interception& seen) override {
    if (seen.form.kind <= CallKind::GraphLaunch) wait_at_first_launch();
    if (is_traced(seen.form)) tracer().on_enter(seen);
  }

  /// A native site is known by its whole stack, ours included. So this has one way to that call.
  void on_leave(const Interception& seen) override {
    if (leave_call(seen)) count(seen.form, current_site(seen));
  }

  void on_process_ending() override { tracer().on_process_ending(); }

 private:
  bool is_traced(const DriverCall& form) const { return is_tracing_ && tracer().wants(form); }

  /// The two programs import and make their contexts at the same time, and are traced one by one.
  void wait_at_first_launch() {
    table_.has_launched = true;
    while (table_.phase == Phase::Starting) ::usleep(1000);
  }

  /// Returns whether the call may be the end of a frame.
  JX_APART bool leave_call(const Interception& seen) {
    if (is_traced(seen.form)) tracer().on_leave(seen);
    if (seen.result == CUDA_ERROR_OUT_OF_MEMORY) table_.lacked_memory = true;
    if (is_tracing_ && table_.phase >= Phase::Timing && is_tracing_.exchange(false)) {
      has_loop_ = table_.looping_pid == ::getpid();
      tracer().on_process_ending();
    }
    return seen.result == CUDA_SUCCESS && can_end_frame(seen.form) && (is_tracing_ || has_loop_);
  }

  /// While one thread is held here, the others of its pool wait for the lock.
  JX_APART void count(const DriverCall& form, std::uint32_t site) {
    const bool is_copy = form.kind == CallKind::Copy;
    const std::lock_guard<std::mutex> lock(mutex_);
    if (site >= table_.sites.size()) return;
    if (!has_loop_) return count_while_tracing(is_copy, site);
    if (is_copy != table_.ends_in_copy || !table_.sites[site]) return void(++table_.other_calls);
    table_.other_calls = 0;
    if (!calls_) calls_ = calls_while_tracing();
    if (++*calls_ % table_.calls_in_frame == 0) end_frame();
  }

  void count_while_tracing(bool is_copy, std::uint32_t site) {
    ++traced_calls_[{is_copy, site}];
    if (!is_tracing_ || now_ns() < flush_at_ns_) return;
    flush_at_ns_ = now_ns() + kTraceFlushPeriodNs;
    flush_queues();
  }

  std::uint64_t calls_while_tracing() const {
    std::uint64_t calls = 0;
    for (const auto& entry : traced_calls_) {
      if (entry.first.first == table_.ends_in_copy && table_.sites[entry.first.second])
        calls += entry.second;
    }
    return calls;
  }

  void end_frame() {
    const std::uint64_t end_ns = read_clock_ns(CLOCK_MONOTONIC);
    if (frames_done_ < frames_in_turn_) {
      table_.frame_us[frames_done_++] = static_cast<double>(end_ns - frame_start_ns_) / 1000;
      frame_start_ns_ = end_ns;
    }
    if (frames_done_ < frames_in_turn_) return;
    const int saved_errno = errno;
    table_.frames_so_far = *calls_ / table_.calls_in_frame;
    has_loop_ = table_.wait_for_turn();
    errno = saved_errno;
    frames_done_ = 0;
    frames_in_turn_ = std::min(table_.frames, TurnTable::kMostFrames);
    frame_start_ns_ = read_clock_ns(CLOCK_MONOTONIC);
  }

  TurnTable& table_;
  std::atomic<bool> is_tracing_{table_.phase < Phase::Timing};
  std::atomic<bool> has_loop_{false};

  std::mutex mutex_;  // It guards the rest.
  std::map<std::pair<bool, std::uint32_t>, std::uint64_t> traced_calls_;
  std::uint64_t flush_at_ns_ = 0;
  std::optional<std::uint64_t> calls_;  // Those that end frames, since the process began.
  std::uint32_t frames_in_turn_ = 0;
  std::uint32_t frames_done_ = 0;
  std::uint64_t frame_start_ns_ = 0;
};

}  // namespace

Subscriber* holder() {
  static Subscriber* const instance = [] {
    TurnTable* table = TurnTable::of_this_process();
    return table != nullptr ? new Holder(*table) : nullptr;
  }();
  return instance;
}

}  // namespace jx::inject
