#pragma once

#include "core/analysis/thread_time.hpp"

namespace jx {

using EventsByThread = std::map<std::uint32_t, ThreadEvents>;

EventsByThread events_by_thread(const Timeline& timeline);

/// A crew is the threads that run one loop: a thread by itself, or a pool's threads that take turns
/// at one callback. It has the number of one of them.
class Crews {
 public:
  /// Gives a crew to each thread that has a visit and has none yet.
  void update(const Timeline& timeline, const EventsByThread& events, const Index& index);

  /// 0 for a thread that has never blocked in CUDA.
  std::uint32_t of(std::uint32_t thread) const {
    return thread < crews_.size() ? crews_[thread] : 0;
  }

 private:
  std::vector<std::uint32_t> crews_;  // by thread
};

}  // namespace jx
