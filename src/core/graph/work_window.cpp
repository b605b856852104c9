#include "core/graph/work_window.hpp"

namespace jx {

std::size_t WorkWindow::Stream::count_to(std::uint64_t tick) const {
  const auto is_due = [&](const Node& node) { return node.tick <= tick; };
  return static_cast<std::size_t>(std::partition_point(nodes.begin(), nodes.end(), is_due) -
                                  nodes.begin());
}

void WorkWindow::add(const Call& call, Position position) {
  // Events and signals take no time, so their place in the order is all that there is to them.
  if (position.tick == 0 || call.kind == CallKind::RecordEvent ||
      call.kind == CallKind::WaitEvent || call.kind == CallKind::ExternalSignal) {
    return;
  }
  Stream& stream = streams_[position.stream];
  stream.first_use_ns.try_emplace(call.thread, call.start_ns);
  const bool is_timed = call.kind <= CallKind::Copy && call.kind != CallKind::HostFunction &&
                        !call.has(call_flag::kInCapture | call_flag::kTimedWithEarlier);
  stream.nodes.push_back({call.kind,
                          is_timed,
                          call.thread,
                          call.name,
                          call.correlation,
                          position.tick,
                          call.start_ns,
                          {},
                          call.site,
                          call.has(call_flag::kTimedWithEarlier)});
  by_correlation_[call.correlation] = &stream.nodes.back();
  ++size_;
}

std::unordered_map<std::uint32_t, const Work*> WorkWindow::unmatched_copies() const {
  std::unordered_map<std::uint32_t, const Work*> copies;
  for (const Work& work : unmatched_) {
    if (work.kind == WorkKind::Copy) copies.emplace(work.correlation, &work);
  }
  return copies;
}

void WorkWindow::match() {
  for (const Work& work : std::exchange(unmatched_, {})) {
    const auto found = by_correlation_.find(work.correlation);
    (found != by_correlation_.end() ? found->second->work : unmatched_).push_back(work);
    if (found != by_correlation_.end()) ++size_;
  }
  for (auto& entry : streams_) {
    std::uint64_t settled_ns = entry.second.settled_ns;
    bool lacks_times = false;
    for (Node& node : entry.second.nodes) {
      for (const Work& work : node.work) settled_ns = std::max(settled_ns, work.end_ns());
      if (node.is_timed) lacks_times = node.work.empty();
      node.settled_ns = settled_ns;
      node.lacks_times = lacks_times;
    }
  }
}

const WorkWindow::Stream& WorkWindow::stream(Id id) const {
  static const Stream none;
  const auto found = streams_.find(id);
  return found == streams_.end() ? none : found->second;
}

const Node* WorkWindow::node_at(Position position) const {
  const Stream& in = stream(position.stream);
  const std::size_t count = in.count_to(position.tick);
  return count == 0 ? nullptr : &in.nodes[count - 1];
}

bool WorkWindow::note_ended(const Frontier& frontier, const Call& wait) {
  bool is_whole = true;
  for (const Position& position : frontier.positions()) {
    Stream& stream = streams_[position.stream];
    for (std::size_t i = stream.count_to(position.tick); i-- > 0;) {
      Node& node = stream.nodes[i];
      if (node.ended_by_ns <= wait.end_ns()) break;
      if (node.issued_ns <= wait.start_ns) node.ended_by_ns = wait.end_ns();
      is_whole = is_whole && node.issued_ns <= wait.start_ns;
    }
  }
  return is_whole;
}

void WorkWindow::retire(const std::function<std::uint64_t(Id)>& bound_ns, std::size_t most_nodes,
                        const std::function<void(Id, const Node&)>& take) {
  for (auto next = streams_.begin(); next != streams_.end();) {
    auto& entry = *next;
    std::deque<Node>& nodes = entry.second.nodes;
    const std::uint64_t bound = bound_ns(entry.first);
    // A stream runs in order, so a node that has ended vouches for all those before it.
    std::size_t ended = nodes.size() - std::min(nodes.size(), most_nodes);
    for (std::size_t i = ended; i < nodes.size() && nodes[i].issued_ns < bound; ++i) {
      const Node& node = nodes[i];
      if (node.ended_by_ns < bound || (!node.work.empty() && node.settled_ns < bound))
        ended = i + 1;
    }
    for (; ended > 0; --ended, nodes.pop_front()) {
      const Node& node = nodes.front();
      take(entry.first, node);
      entry.second.settled_ns = node.settled_ns;
      size_ -= 1 + node.work.size();
      by_correlation_.erase(node.correlation);
    }
    // Who uses a stream matters only if several threads do.
    next = nodes.empty() && entry.second.first_use_ns.size() < 2 ? streams_.erase(next)
                                                                 : std::next(next);
  }
}

void WorkWindow::retire_unmatched(std::uint64_t bound_ns,
                                  const std::function<void(const Work&)>& take) {
  for (const Work& work : std::exchange(unmatched_, {})) {
    work.start_ns < bound_ns ? take(work) : unmatched_.push_back(work);
  }
}

}  // namespace jx
