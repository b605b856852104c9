#include "core/analysis/call_split.hpp"

#include <algorithm>
#include <set>

namespace jx {
namespace {

/// CUPTI places GPU times on the host's clock by interpolation, which can be a little off.
constexpr std::uint64_t kClockSlackNs = 100000;

/// A queue holds about a thousand launches. A slow launch with far fewer ahead of it is not waiting
/// for a place.
constexpr std::size_t kFullQueue = 256;

/// A load that waits for nothing still takes tens of microseconds, in which a kernel may end.
constexpr double kShortestLoadWaitUs = 200;

/// The work that a call depends on and that was unfinished when the call began.
class Backlog {
 public:
  Backlog(const Call& call, const WorkWindow& window, const WorkNames& names)
      : call_(call), window_(window), names_(names) {}

  /// Work that is not timed is taken to last until the next that is, or else until `open_end_ns`.
  void add(Position last, std::uint64_t open_end_ns) {
    const WorkWindow::Stream& stream = window_.stream(last.stream);
    // Work that a helper puts in this thread's stream, as PyTorch's autograd does, is its own.
    const auto first_use = stream.first_use_ns.find(call_.thread);
    const bool is_own_stream =
        first_use != stream.first_use_ns.end() && first_use->second <= call_.start_ns;
    std::uint64_t next_start_ns = open_end_ns;
    std::set<std::string_view> lines;
    for (std::size_t i = stream.count_to(last.tick); i-- > 0;) {
      const Node& node = stream.nodes[i];
      if (node.issued_ns > call_.start_ns) continue;
      if (node.ended_by_ns <= call_.start_ns) break;
      const std::uint32_t thread = is_own_stream ? call_.thread : node.thread;
      add_if_untimed(node, thread, next_start_ns);
      if (!node.work.empty() && node.settled_ns <= call_.start_ns) break;
      if (!names_.by_site.empty() && node.kind <= CallKind::Memset)
        lines.insert(names_.by_site[node.site]);
      for (const Work& done : node.work) {
        next_start_ns = next_start_ns == 0 ? done.start_ns : std::min(next_start_ns, done.start_ns);
        add(done, thread, lines);
      }
      if (!node.is_timed_with_earlier) lines.clear();
    }
  }

  /// Any of `lines` may have launched all of the work, so each is given all of its time.
  void add(const Work& done, std::uint32_t thread, const std::set<std::string_view>& lines = {}) {
    if (done.end_ns() <= call_.start_ns) return;
    const bool is_copy = done.kind == WorkKind::Copy;
    const Work*& last = is_copy ? last_copy_ : last_kernel_;
    if (last == nullptr || claim_of(done) > claim_of(*last)) last = &done;
    if (done.kind == WorkKind::Kernel && !lines.empty()) {
      for (const std::string_view line : lines) note({std::string(line), done.span()}, thread);
      return;
    }
    note({is_copy                         ? "a copy"
          : done.kind == WorkKind::Memset ? "a memset"
                                          : names_.by_name[done.name],
          done.span(), is_copy},
         thread);
  }

  CallSplit split() const {
    const Span span = Span::of_ns(call_.start_ns, call_.end_ns());
    CallSplit result{split_call(span, work_), 0, foreign_thread_, last_kernel_, last_copy_};
    const double own_us = Span{span.start_us, own_end_us_}.length_us();
    if (foreign_thread_ != 0) result.foreign_wait_us = std::max(0.0, result.split.wait_us - own_us);
    return result;
  }

 private:
  void add_if_untimed(const Node& node, std::uint32_t thread, std::uint64_t& next_start_ns) {
    const bool moves_data = node.kind == CallKind::Prefetch || node.kind == CallKind::Attach;
    if (!moves_data && node.kind != CallKind::HostFunction && node.kind != CallKind::ExternalWait)
      return;
    note({names_.by_name[node.name], Span::of_ns(node.settled_ns, next_start_ns), moves_data},
         thread);
    // Neighbouring prefetches are one transfer, and must not hide a host function before them.
    if (!moves_data) next_start_ns = std::min(next_start_ns, node.settled_ns);
  }

  /// Work that outlasted the call, such as a launch on another thread that raced with it, is not
  /// what let the call go.
  std::pair<bool, std::uint64_t> claim_of(const Work& done) const {
    return {done.end_ns() <= call_.end_ns() + kClockSlackNs, done.end_ns()};
  }

  void note(GpuWork item, std::uint32_t thread) {
    if (thread == call_.thread) {
      own_end_us_ = std::max(own_end_us_, item.span.end_us);
    } else if (item.span.end_us > foreign_end_us_) {
      foreign_end_us_ = item.span.end_us;
      foreign_thread_ = thread;
    }
    work_.push_back(std::move(item));
  }

  const Call& call_;
  const WorkWindow& window_;
  const WorkNames& names_;
  std::vector<GpuWork> work_;
  double own_end_us_ = 0;
  double foreign_end_us_ = 0;
  std::uint32_t foreign_thread_ = 0;
  const Work* last_kernel_ = nullptr;
  const Work* last_copy_ = nullptr;
};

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

  CallSplit waiting_for(const Frontier& frontier, std::uint64_t open_end_ns) const {
    Backlog ahead = backlog();
    for (const Position& position : frontier.positions()) ahead.add(position, open_end_ns);
    return ahead.split();
  }

  CallSplit sure_wait() {
    CallSplit result = waiting_for(pending_.frontier, call_.end_ns());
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
