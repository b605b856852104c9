#pragma once

#include "core/graph/hazard_rules.hpp"
#include "core/graph/work_window.hpp"

namespace jx {

/// One process's run as a graph, built a call at a time and in bounded memory. Its edges are CUDA's
/// order among streams, events and the host. Its nodes carry what the maker of the calls knows:
/// the bytes that work uses, for hazards, or the times at which work ran, for splits.
class RunGraph {
 public:
  /// A graph of bytes. Calls come in the order in which they were made, whichever thread made them,
  /// so a wait on one thread counts for all.
  explicit RunGraph(const DeviceTraits& device) { rules_.emplace(order_, device); }

  /// A graph of times. Whether a call waited may show only in times that come later, so the owner
  /// says so through `host_waited`.
  RunGraph() = default;

  Effects add(const Call& call);

  /// The id of the call's stream. A default stream has one for each context, and for each thread.
  static Id stream_of(const Call& call) {
    if (call.stream > kThreadStream) return call.stream;
    const Id owner = call.stream == kThreadStream ? call.thread : 0;
    return (owner << 30U | call.context) << 2U | call.stream;
  }

  /// The handle that a stream's id was made from.
  static Id handle_of(Id stream) { return stream % 4 == 0 ? stream : stream % 4; }

  /// What the call would have to wait for if it blocked.
  Frontier frontier_of(const Call& call) const;

  /// Says that the call waited until all of `frontier` had ended.
  void host_waited(const Call& call, const Frontier& frontier);

  /// These two keep frontiers small before the times have come. A call that is sure to have waited
  /// is noted once it has been added. What it waited for leaves the frontiers of the calls that
  /// begin after it has returned.
  void note_waiting(const Call& call);
  void advance_to(std::uint64_t ns);

  const StreamOrder& order() const { return order_; }
  const HazardRules& rules() const { return rules_.value(); }
  WorkWindow& window() { return window_; }

 private:
  void know_stream(const Call& call);
  void wait(const Call& call, Effects& effects);

  StreamOrder order_;
  std::optional<HazardRules> rules_;
  WorkWindow window_;
  std::multimap<std::uint64_t, Frontier> waits_;  // by the end of the call
  std::uint64_t now_ns_ = 0;
};

}  // namespace jx
