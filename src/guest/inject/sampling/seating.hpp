#pragma once

#include "guest/inject/sampling/wakers.hpp"
#include "guest/inject/sampling/watched_thread.hpp"

namespace jx::inject {

/// Decides which threads are watched: those that make CUDA calls, and then the others that have run
/// lately. So an idle pool costs one reading of a clock for each thread and survey. Only the
/// sampler's thread uses it.
class Seating {
 public:
  explicit Seating(SamplingContext& context) : context_(context) {}

  void survey(std::uint64_t now);
  void look_at_all(std::uint64_t now);
  void clear();

 private:
  bool keeps_seat(const WatchedThread& thread) const;
  bool is_seated(pid_t id) const;
  void seat(pid_t id, bool is_caller, std::uint64_t now);

  SamplingContext& context_;
  std::array<std::optional<WatchedThread>, kSeats> seats_;
  std::unordered_map<pid_t, std::uint64_t> cpu_ns_;  // Each thread's, at the last survey.
  bool has_surveyed_ = false;
};

}  // namespace jx::inject
