#include "guest/inject/sampling/seating.hpp"

#include "guest/inject/own_threads.hpp"
#include "guest/inject/sampling/thread_status.hpp"

namespace jx::inject {
namespace {

/// A thread with no CUDA calls gives up its seat when it has not run for this long.
constexpr std::uint64_t kLongestIdleNs = 2000000000;

/// When all seats are taken, it gives way sooner to a thread that has run.
constexpr std::uint64_t kIdleEnoughNs = 200000000;

}  // namespace

bool Seating::keeps_seat(const WatchedThread& thread) const {
  // A thread that has made its first call is seated anew, under its new number.
  if (thread.caller() != context_.caller_with(thread.id())) return false;
  return thread.caller() != nullptr ||
         (cpu_ns_.count(thread.id()) != 0 && thread.idle_ns() < kLongestIdleNs);
}

bool Seating::is_seated(pid_t id) const {
  return std::any_of(seats_.begin(), seats_.end(),
                     [&](const auto& thread) { return thread && thread->id() == id; });
}

void Seating::seat(pid_t id, bool is_caller, std::uint64_t now) {
  if (is_seated(id)) return;
  const auto claim = [](const std::optional<WatchedThread>& thread) {
    return thread ? std::make_pair(thread->caller() != nullptr ? 2 : 1, ~thread->idle_ns())
                  : std::make_pair(0, std::uint64_t{0});
  };
  auto* const weakest = std::min_element(
      seats_.begin(), seats_.end(),
      [&](const auto& one, const auto& other) { return claim(one) < claim(other); });
  if (*weakest && (*weakest)->caller() != nullptr) return;
  if (*weakest && !is_caller && (*weakest)->idle_ns() < kIdleEnoughNs) return;
  weakest->emplace(context_, static_cast<std::size_t>(weakest - seats_.begin()), id, now);
}

void Seating::survey(std::uint64_t now) {
  context_.callers = living_callers();
  auto before = std::exchange(cpu_ns_, {});
  for (const pid_t id : thread_ids()) {
    if (!is_own_thread(id)) cpu_ns_[id] = cpu_ns_of(id);
  }
  for (auto& thread : seats_) {
    if (thread && !keeps_seat(*thread)) thread.reset();
    if (thread) thread->review_ticks();
  }
  for (const Caller* caller : context_.callers) seat(caller->id, true, now);
  if (!std::exchange(has_surveyed_, true)) return;
  for (const auto& thread : cpu_ns_) {
    if (thread.second != before[thread.first]) seat(thread.first, false, now);
  }
}

void Seating::look_at_all(std::uint64_t now) {
  for (auto& thread : seats_) {
    if (thread) thread->look(now);
  }
}

void Seating::clear() {
  for (auto& thread : seats_) thread.reset();
}

}  // namespace jx::inject
