#include "guest/inject/sampling/watched_thread.hpp"

#include <csignal>

#include "base/read_clock.hpp"
#include "guest/inject/own_threads.hpp"
#include "guest/inject/sampling/thread_status.hpp"
#include "guest/inject/sampling/wakers.hpp"

namespace jx::inject {
namespace {

constexpr std::uint64_t kLongestSampleNs = 100000000;

}  // namespace

const Caller* SamplingContext::caller_with(pid_t id) const {
  const auto found = std::find_if(callers.begin(), callers.end(),
                                  [&](const Caller* caller) { return caller->id == id; });
  return found != callers.end() ? *found : nullptr;
}

std::uint32_t SamplingContext::number_of(pid_t id) const {
  if (id == 0 || is_own_thread(id)) return 0;
  const Caller* caller = caller_with(id);
  return caller != nullptr ? caller->number.load() : number_without_calls(id);
}

WatchedThread::WatchedThread(SamplingContext& context, std::size_t seat, pid_t id,
                             std::uint64_t now)
    : context_(context),
      seat_(seat),
      id_(id),
      caller_(context.caller_with(id)),
      number_(context.number_of(id)),
      looked_ns_(now),
      ran_ns_(now) {}

WatchedThread::~WatchedThread() {
  close_sample();
}

void WatchedThread::look(std::uint64_t now) {
  if (now <= looked_ns_) return;
  const ThreadSample look{SampleKind::Running, number_, 0, looked_ns_, now - looked_ns_};
  looked_ns_ = now;
  take_tick(now);
  if (caller_ != nullptr && caller_->is_blocked_at(now)) return close_sample();
  const std::uint64_t cpu_ns = cpu_ns_of(id_);
  const bool has_run = std::exchange(cpu_ns_, cpu_ns) != cpu_ns;
  if (has_run) ran_ns_ = now;
  if (cpu_ns == 0 && has_ended(id_)) return close_sample();
  const bool was_asleep = open_ && open_->kind == SampleKind::Asleep;
  if (was_asleep && !has_run && context_.are_clocks_exact) return extend(look);
  look_closely(look, cpu_ns_of(id_) != cpu_ns);
}

void WatchedThread::look_closely(ThreadSample look, bool is_on_core) {
  const ThreadStatus status = is_on_core ? ThreadStatus() : status_of(id_);
  const auto python_site = context_.sites.of_python_thread(id_);
  is_python_ = python_site.has_value();
  look.site = python_site.value_or(0);
  if (!status.is_asleep) return add_running(look);
  look.kind = SampleKind::Asleep;
  if (!is_python_ && status.registers) look.site = context_.sites.of_sleep(*status.registers);
  add_sleep(look, status.futex);
}

void WatchedThread::add_running(ThreadSample look) {
  if (!is_python_ || has_managed_memory()) {
    start_ticks();
  } else {
    timer_.reset();
  }
  if (unbilled_fault_ns_ > 0 && !faulting_site_) faulting_site_ = look.site;
  if (faulting_site_ == look.site) look.fault_ns = std::min(unbilled_fault_ns_, look.length_ns);
  unbilled_fault_ns_ -= look.fault_ns;
  // A pool's threads may spin all the time, and no call of theirs needs their looks kept apart.
  if (caller_ == nullptr && open_ && open_->kind == look.kind && open_->site == look.site)
    return extend(look);
  close_sample();
  open_ = look;
}

void WatchedThread::add_sleep(const ThreadSample& look, Address futex) {
  // A Python thread that has been woken waits for the GIL next, which is the end of the same sleep.
  const bool may_go_on =
      !context_.are_clocks_exact || (is_python_ && context_.sites.is_interpreters(futex));
  if (may_go_on && open_ && open_->kind == look.kind && open_->site == look.site)
    return extend(look);
  close_sample();
  open_ = look;
  watch_for_waker(seat_, id_, futex);
}

void WatchedThread::extend(const ThreadSample& look) {
  if (open_->length_ns + look.length_ns > kLongestSampleNs) {
    context_.samples.push_back(*open_);
    open_ = ThreadSample{open_->kind, number_, open_->site, look.start_ns};
  }
  open_->length_ns += look.length_ns;
  open_->fault_ns += look.fault_ns;
}

void WatchedThread::close_sample() {
  if (!open_) return;
  open_->woken_by = context_.number_of(take_waker(seat_));
  context_.samples.push_back(*open_);
  open_.reset();
}

void WatchedThread::start_ticks() {
  if (timer_ || !std::exchange(may_tick_, false)) return;
  if (!blocks_signal(id_, SIGURG) && can_tick()) timer_.emplace(seat_, id_, caller_);
}

void WatchedThread::review_ticks() {
  may_tick_ = true;
  if (!timer_ || std::exchange(has_ticked_, false) || idle_ns() > kLongestSampleNs) return;
  if (!can_tick() || blocks_signal(id_, SIGURG)) timer_.reset();
}

void WatchedThread::take_tick(std::uint64_t now) {
  const Tick* tick = timer_ ? timer_->peek() : nullptr;
  if (tick == nullptr) return;
  has_ticked_ = true;
  const std::uint64_t fault_ns =
      managed_fault_ns(std::exchange(faults_, tick->faults), tick->faults);
  const std::uint64_t at_ns =
      now - std::min(now, read_clock_ns(CLOCK_MONOTONIC) - tick->monotonic_ns);
  const bool counts = !tick->is_in_blocking_call;
  if (counts && !is_python_) {
    context_.samples.push_back(
        {SampleKind::Tick, number_, context_.sites.of_tick(*tick), at_ns, 0, 0, fault_ns});
  } else if (counts && fault_ns > 0) {
    unbilled_fault_ns_ = std::min(unbilled_fault_ns_ + fault_ns, kLongestSampleNs);
    faulting_site_.reset();
  }
  timer_->release();
}

}  // namespace jx::inject
