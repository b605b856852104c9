#pragma once

#include "core/model/thread_sample.hpp"
#include "guest/inject/sampling/sample_sites.hpp"

namespace jx::inject {

/// What the watched threads share.
struct SamplingContext {
  SampleSites sites;
  std::vector<const Caller*> callers;
  std::vector<ThreadSample> samples;  ///< They have yet to be queued.
  /// Under gVisor a CPU clock moves in steps, so one that stands still does not show a sleep.
  bool are_clocks_exact = true;

  const Caller* caller_with(pid_t id) const;
  std::uint32_t number_of(pid_t id) const;
};

/// One thread of the program's, which the sampler looks at. Only the sampler's thread uses it.
class WatchedThread {
 public:
  WatchedThread(SamplingContext& context, std::size_t seat, pid_t id, std::uint64_t now);
  /// Closes the sample that is still open.
  ~WatchedThread();
  WatchedThread(const WatchedThread&) = delete;
  WatchedThread& operator=(const WatchedThread&) = delete;

  pid_t id() const { return id_; }
  const Caller* caller() const { return caller_; }

  /// How long the thread has gone without running.
  std::uint64_t idle_ns() const { return looked_ns_ - ran_ns_; }

  void look(std::uint64_t now);

  /// Stops the thread's ticks if the program has since blocked their signal or taken it.
  void review_ticks();

 private:
  void look_closely(ThreadSample look, bool is_on_core);
  void add_running(ThreadSample look);
  void add_sleep(const ThreadSample& look, Address futex);
  void extend(const ThreadSample& look);
  void close_sample();
  void start_ticks();
  void take_tick(std::uint64_t now);

  SamplingContext& context_;
  std::size_t seat_;
  pid_t id_;
  const Caller* caller_;
  std::uint32_t number_;
  std::uint64_t looked_ns_;
  std::uint64_t ran_ns_;
  std::uint64_t cpu_ns_ = 0;
  std::optional<ThreadSample> open_;  // Later looks may be joined to it.

  std::optional<TickTimer> timer_;
  bool may_tick_ = true;
  bool has_ticked_ = false;  // This is since the last review.
  bool is_python_ = false;
  FaultEvidence faults_ = {};
  /// A tick stands for several looks, so a Python line's faults are spread over those that find it.
  std::uint64_t unbilled_fault_ns_ = 0;
  std::optional<std::uint32_t> faulting_site_;
};

}  // namespace jx::inject
