#pragma once

#include "core/changes/step.hpp"
#include "core/graph/run_graph.hpp"

namespace jx {

/// A queue holds about this many calls, and blocks the next.
constexpr std::size_t kQueueDepth = 1024;

/// A RunGraph that is built a call at a time, with the time at which each of its nodes ends.
class TimedGraph {
 public:
  /// Adds the call, and returns when all that it depends on has ended.
  double add(const TimedCall& timed);

  /// Says when the work of the call that was added last ends. Otherwise it takes no time.
  void set_end(double us);

  /// When the node that is this many ahead of the last call in its stream ends.
  double end_ahead(std::size_t places) const;

 private:
  RunGraph graph_;
  std::unordered_map<Id, std::vector<double>> ends_us_;  // by stream, and then by tick
  std::vector<double>* last_ = nullptr;
};

/// The loop's mean frame.
double replayed_frame_us(const Reels& reels);

}  // namespace jx
