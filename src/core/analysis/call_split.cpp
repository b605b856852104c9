#include "core/analysis/call_split.hpp"

#include <algorithm>

#include "core/analysis/backlog.hpp"

namespace jx {
namespace {

/// A queue holds about a thousand launches. A slow launch with far fewer ahead of it is not waiting
/// for a place.
constexpr std::size_t kFullQueue = 256;

/// A load that waits for nothing still takes tens of microseconds, in which a kernel may end.
constexpr double kShortestLoadWaitUs = 200;

/// Works out which of the ways to block a call took.
class Splitter {
 public:
  Splitter(const PendingCall& pending, RunGraph& graph, const WorkNames& names)
      : pending_(pending), call_(pending.call), graph_(graph), names_(names) {
    const Node* node = window_.node_at(pending.position);
    if (node == nullptr || node->tick != pending.position.tick) return;
    for (const Work& work : node->work) own_.push_back(&work);
  }

  std::optional<CallSplit> split() {
    if (call_.is_sync()) return sure_wait();
    if (call_.kind == CallKind::Allocate || call_.has(call_flag::kStreamOrdered)) return no_wait();
    if (call_.kind == CallKind::Copy) return with_copies(copy(), own_);
    if (call_.kind == CallKind::Memset) {
      if (wait_of_own() == CopyWait::Completion) return sure_wait();
    } else if (call_.kind == CallKind::GraphLaunch) {
      if (auto staged = staged_graph()) return staged;
      // Events cannot tell such a graph's download from the rest of it.
      if (call_.may_block()) return waiting_for(pending_.frontier, call_.end_ns());
    } else if (call_.may_block()) {
      return possible_wait(pending_.frontier);
    }
    if (auto queued = full_queue()) return queued;
    if (!pending_.may_load) return std::nullopt;
    CallSplit loading = possible_wait(pending_.frontier);
    loading.loaded = true;
    if (loading.split.wait_us < kShortestLoadWaitUs) return std::nullopt;
    return loading;
  }

 private:
  Backlog backlog() const { return {call_, window_, names_}; }
  CallSplit no_wait() const { return backlog().split(); }

  static CallSplit with_copies(CallSplit result, const std::vector<const Work*>& copies) {
    result.copies = copies;
    return result;
  }

  CopyWait wait_of_own() const {
    if (own_.empty()) return CopyWait::Staging;  // A copy between two pageable buffers has no work.
    return wait_of_copy(own_[0]->from, own_[0]->to, call_.has(call_flag::kSynchronous));
  }

  Backlog backlog_of(const Frontier& frontier, std::uint64_t open_end_ns) const {
    Backlog ahead = backlog();
    for (const Position& position : frontier.positions()) ahead.add(position, open_end_ns);
    return ahead;
  }

  CallSplit waiting_for(const Frontier& frontier, std::uint64_t open_end_ns) const {
    return backlog_of(frontier, open_end_ns).split();
  }

  CallSplit sure_wait() {
    Backlog ahead = backlog_of(pending_.frontier, call_.end_ns());
    // A poll may sleep between its queries, and an upload may be staged before its transfer.
    if (call_.is_sync() && !call_.has(call_flag::kPolled)) {
      ahead.add_unseen_until(call_.end_ns(), pending_.was_held_before);
    } else if (!own_.empty() && own_[0]->from != MemoryKind::Pageable) {
      ahead.add_unseen_until(std::min(own_[0]->start_ns, call_.end_ns()), pending_.was_held_before);
    }
    CallSplit result = ahead.split();
    if (!call_.has(call_flag::kGaveUp)) graph_.host_waited(call_, pending_.frontier);
    return result;
  }

  /// A call such as a free may wait or not. It did if what was ahead of it ended before it
  /// returned. A host function with nothing timed behind it may have ended long ago, so is left
  /// out.
  CallSplit possible_wait(const Frontier& frontier) const {
    Frontier ahead;
    for (Position position : frontier.positions()) {
      if (position.stream == pending_.position.stream) position.tick = pending_.position.tick - 1;
      const Node* last = window_.node_at(position);
      if (last != nullptr && last->settled_ns > call_.end_ns() + kClockSlackNs) return no_wait();
      ahead.include(position);
    }
    return waiting_for(ahead, 0);
  }

  CallSplit copy() {
    const CopyWait wait = wait_of_own();
    if (wait == CopyWait::Completion) return sure_wait();
    if (wait == CopyWait::Nothing) return full_queue().value_or(no_wait());
    if (own_.empty()) return possible_wait(pending_.frontier);
    // A staged upload waited if its transfer began before it returned. That may come later.
    const bool waited = own_[0]->start_ns <= call_.end_ns() + kClockSlackNs;
    return waited ? waiting_for(pending_.frontier, call_.end_ns()) : no_wait();
  }

  /// A graph's launch returns once its last download to pageable memory has ended, and before the
  /// nodes after that one have.
  std::optional<CallSplit> staged_graph() const {
    std::vector<const Work*> downloads;
    std::uint64_t last_ns = 0;
    for (const Work* work : own_) {
      if (work->kind != WorkKind::Copy || work->to != MemoryKind::Pageable) continue;
      downloads.push_back(work);
      last_ns = std::max(last_ns, work->end_ns());
    }
    if (downloads.empty() || last_ns > call_.end_ns() + kClockSlackNs) return std::nullopt;
    Backlog ahead = backlog();
    for (Position position : pending_.frontier.positions()) {
      if (position.stream == pending_.position.stream) --position.tick;
      ahead.add(position, own_[0]->start_ns);
    }
    for (const Work* work : own_) {
      if (work->end_ns() <= last_ns) ahead.add(*work, call_.thread);
    }
    return with_copies(ahead.split(), downloads);
  }

  /// A launch behind a full queue is let go when a place comes free.
  std::optional<CallSplit> full_queue() const {
    const Position own = pending_.position;
    if (own.tick == 0 || call_.site == 0) return std::nullopt;
    const WorkWindow::Stream& stream = window_.stream(own.stream);
    const auto last =
        stream.nodes.begin() + static_cast<std::ptrdiff_t>(stream.count_to(own.tick - 1));
    const auto first_unfinished = [&](std::uint64_t ns) {
      return std::partition_point(stream.nodes.begin(), last,
                                  [&](const Node& node) { return node.settled_ns <= ns; });
    };
    auto node = first_unfinished(call_.start_ns);
    std::size_t ahead = node == last ? 0 : own.tick - node->tick;
    for (; node != last && ahead < kFullQueue; ++node)
      ahead += std::max<std::size_t>(1, node->work.size()) - 1;
    if (ahead < kFullQueue) return std::nullopt;
    const auto freed = first_unfinished(call_.end_ns());
    Backlog queue = backlog();
    queue.add({own.stream, freed == last ? own.tick - 1 : freed->tick}, call_.end_ns());
    return queue.split();
  }

  const PendingCall& pending_;
  const Call& call_;
  RunGraph& graph_;
  const WorkWindow& window_ = graph_.window();
  const WorkNames& names_;
  std::vector<const Work*> own_;
};

}  // namespace

std::optional<CallSplit> split_traced_call(const PendingCall& pending, RunGraph& graph,
                                           const WorkNames& names) {
  return Splitter(pending, graph, names).split();
}

}  // namespace jx
