#pragma once

#include "guest/inject/sampling/callers.hpp"
#include "guest/inject/sampling/managed_faults.hpp"
#include "guest/inject/sampling/unwinder.hpp"

namespace jx::inject {

/// What a thread's signal handler leaves for the sampler.
struct Tick {
  pid_t id;
  std::uint64_t monotonic_ns;
  bool is_in_blocking_call;  ///< It then has no stack.
  Registers registers;
  FaultEvidence faults;
  Address stack_start;
  std::size_t stack_bytes;
  std::array<char, 32768> stack;
};

/// Whether threads can be given timers. That needs SIGURG, which it takes if the program has left
/// it alone, and a kernel whose timers never interrupt a system call.
bool can_tick();

/// Interrupts a thread as it computes, since the kernel tells nothing of a running thread's stack.
/// Only the sampler's thread uses it.
class TickTimer {
 public:
  TickTimer(std::size_t seat, pid_t id, const Caller* caller);
  ~TickTimer();
  TickTimer(const TickTimer&) = delete;
  TickTimer& operator=(const TickTimer&) = delete;

  /// The thread's next tick, if it has come. No other is taken until `release`.
  const Tick* peek() const;
  void release() const;

 private:
  std::size_t seat_;
  pid_t id_;
  int timer_ = -1;
};

}  // namespace jx::inject
