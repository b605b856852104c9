#pragma once

#include "core/analysis/call_split.hpp"
#include "core/analysis/timeline.hpp"

namespace jx {

/// Turns one process's split calls into the timeline's visits. Each thread's calls come in order.
class VisitBuilder {
 public:
  VisitBuilder(Timeline& timeline, Index& index, ThreadNumbers& numbers)
      : timeline_(timeline), index_(index), numbers_(numbers) {}

  /// `result` is null for a call that turned out not to block.
  void add(const PendingCall& pending, const CallPlace& place, const CallSplit* result);

  /// A thread's last visit is kept back, since its next call may belong to it. This hands over
  /// those that had ended by then.
  void close_before(double us);

 private:
  struct ThreadState {
    bool launched = false;  ///< Since its last visit.
    std::uint64_t cpu_at_visit_end_ns = 0;
  };

  Visit& visit_for(const Call& call, const CallPlace& place, ThreadState& thread);

  Timeline& timeline_;
  Index& index_;
  ThreadNumbers& numbers_;
  std::unordered_map<std::uint32_t, ThreadState> threads_;
  std::map<std::uint32_t, Visit> open_;  // by thread
};

}  // namespace jx
