#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "core/graph/frontier.hpp"

namespace jx {

constexpr std::uint64_t kNever = UINT64_MAX;

/// A call that gave its stream something to do, and what the GPU did for it.
struct Node {
  CallKind kind = CallKind::Launch;
  bool is_timed = false;  ///< The GPU's times for the call are to be expected.
  std::uint32_t thread = 0;
  std::uint32_t name = 0;
  std::uint32_t correlation = 0;
  std::uint64_t tick = 0;
  std::uint64_t issued_ns = 0;
  std::vector<Work> work = {};
  std::uint32_t site = 0;
  bool is_timed_with_earlier = false;
  std::uint64_t ended_by_ns = kNever;  ///< When the host first knew that the node had ended.

  // WorkWindow::match sets these two, which cover all earlier nodes of the stream as well.
  std::uint64_t settled_ns = 0;  ///< The end of the last work that was timed.
  bool lacks_times = false;      ///< The times of the last timed node have not come.
};

/// The part of a RunGraph that holds the recent nodes of each stream, with their times. A node
/// stays until it is known to have ended, however much else has come and gone.
class WorkWindow {
 public:
  struct Stream {
    std::deque<Node> nodes;
    std::uint64_t settled_ns = 0;                         ///< Of the nodes that have left.
    std::map<std::uint32_t, std::uint64_t> first_use_ns;  ///< By thread.

    /// The number of nodes at or before `tick`.
    std::size_t count_to(std::uint64_t tick) const;
  };

  /// `position` is the call's turn in its stream, if it took one.
  void add(const Call& call, Position position);

  /// Times may come before their call, or long after it.
  void add(const Work& work) { unmatched_.push_back(work); }

  /// The copies that have not yet been given to their calls, by correlation.
  std::unordered_map<std::uint32_t, const Work*> unmatched_copies() const;

  /// Gives the times that have come to their nodes. Each query below is as of the last match.
  void match();

  const Stream& stream(Id id) const;
  const std::map<Id, Stream>& streams() const { return streams_; }

  /// The last node at or before `position`, or null.
  const Node* node_at(Position position) const;

  /// Notes that the frontier had ended when `wait` returned. Returns false if some of the frontier
  /// was issued after `wait` began, and so is left out.
  bool note_ended(const Frontier& frontier, const Call& wait);

  /// Hands over and drops each stream's nodes that had ended before `bound_ns(stream)`, and its
  /// oldest beyond `most_nodes`.
  void retire(const std::function<std::uint64_t(Id)>& bound_ns, std::size_t most_nodes,
              const std::function<void(Id, const Node&)>& take);

  /// Hands over and drops the work that began before `bound_ns` and has no call.
  void retire_unmatched(std::uint64_t bound_ns, const std::function<void(const Work&)>& take);

  /// The number of nodes and pieces of work.
  std::size_t size() const { return size_ + unmatched_.size(); }

 private:
  std::map<Id, Stream> streams_;
  std::unordered_map<std::uint32_t, Node*> by_correlation_;
  std::vector<Work> unmatched_;
  std::size_t size_ = 0;
};

}  // namespace jx
