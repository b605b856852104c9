#include "core/analysis/backlog.hpp"

#include "base/sorting.hpp"

namespace jx {
namespace {

/// A thread wakes up, and a stream goes on to its next piece of work, in much less than these.
constexpr double kShortestUnseenUs = 1000;
constexpr double kShortestHoleUs = 500;
constexpr double kLongestOffCoreUs = 10000;

constexpr const char* kUnseenWork = "work that we cannot see";

}  // namespace

void Backlog::add(Position last, std::uint64_t open_end_ns) {
  const WorkWindow::Stream& stream = window_.stream(last.stream);
  // Work that a helper puts in this thread's stream, as PyTorch's autograd does, is its own.
  const auto first_use = stream.first_use_ns.find(call_.thread);
  const bool is_own_stream =
      first_use != stream.first_use_ns.end() && first_use->second <= call_.start_ns;
  std::uint64_t next_start_ns = open_end_ns;
  std::set<std::string_view> lines;
  bool is_ahead_of_own = false;
  for (std::size_t i = stream.count_to(last.tick); i-- > 0;) {
    const Node& node = stream.nodes[i];
    if (node.issued_ns > call_.start_ns) continue;
    if (node.ended_by_ns <= call_.start_ns) break;
    const std::uint32_t thread = is_own_stream ? call_.thread : node.thread;
    add_if_untimed(node, thread, next_start_ns);
    if (!node.work.empty() && node.settled_ns <= call_.start_ns) break;
    if (is_ahead_of_own && node.thread != call_.thread) note_sharing(node);
    is_ahead_of_own |= node.thread == call_.thread && node.kind <= CallKind::GraphLaunch;
    if (!names_.by_site.empty() && node.kind <= CallKind::Memset)
      lines.insert(names_.line_of(node));
    add_timed(node, thread, lines, next_start_ns);
    if (!node.is_timed_with_earlier) lines.clear();
  }
}

void Backlog::add(const Work& done, std::uint32_t thread, const std::set<std::string_view>& lines) {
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

void Backlog::add_unseen_until(std::uint64_t ns, bool is_expected) {
  Span rest = Span::of_ns(call_.start_ns, ns);
  for (const GpuWork& item : work_) {
    if (item.span.start_us < rest.end_us) rest.start_us = std::max(rest.start_us, item.span.end_us);
  }
  was_held_ = rest.length_us() >= kShortestUnseenUs;
  if (was_held_ && (is_expected || rest.length_us() >= kLongestOffCoreUs))
    note({kUnseenWork, rest}, call_.thread);
}

CallSplit Backlog::split() const {
  CallSplit result{split_call(span(), work_), 0, foreign_thread_, last_kernel_, last_copy_};
  const double own_us = Span{span().start_us, own_end_us_}.length_us();
  if (foreign_thread_ != 0) result.foreign_wait_us = std::max(0.0, result.split.wait_us - own_us);
  result.shared_wait_us = std::min(shared_us_, result.split.wait_us);
  result.was_held = was_held_;
  result.shared_thread = shared_thread_;
  result.holes = holes_in({span().start_us, span().start_us + result.split.wait_us});
  return result;
}

std::vector<Span> Backlog::holes_in(const Span& wait) const {
  if (wait.length_us() < kShortestHoleUs) return {};
  std::vector<Span> explained = {{wait.end_us, wait.end_us}};
  for (auto item = work_.rbegin(); item != work_.rend(); ++item) {
    if (item->name != kUnseenWork) explained.push_back(item->span);
  }
  sort_by(explained, [](const Span& one) { return one.start_us; });
  std::vector<Span> holes;
  double reached_us = wait.start_us;
  for (const Span& one : explained) {
    const Span hole = Span{reached_us, one.start_us}.within(wait);
    if (hole.length_us() >= kShortestHoleUs) holes.push_back(hole);
    reached_us = std::max(reached_us, one.end_us);
  }
  return holes;
}

void Backlog::note_sharing(const Node& node) {
  for (const Work& done : node.work) {
    shared_us_ += done.span().within(span()).length_us();
    shared_thread_ = node.thread;
  }
}

void Backlog::add_timed(const Node& node, std::uint32_t thread,
                        const std::set<std::string_view>& lines, std::uint64_t& next_start_ns) {
  for (const Work& done : node.work) {
    next_start_ns = next_start_ns == 0 ? done.start_ns : std::min(next_start_ns, done.start_ns);
    add(done, thread, lines.empty() ? names_.engine_of(node, done) : lines);
  }
}

void Backlog::add_if_untimed(const Node& node, std::uint32_t thread, std::uint64_t& next_start_ns) {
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
std::pair<bool, std::uint64_t> Backlog::claim_of(const Work& done) const {
  return {done.end_ns() <= call_.end_ns() + kClockSlackNs, done.end_ns()};
}

void Backlog::note(GpuWork item, std::uint32_t thread) {
  if (thread == call_.thread) {
    own_end_us_ = std::max(own_end_us_, item.span.end_us);
  } else if (item.span.end_us > foreign_end_us_) {
    foreign_end_us_ = item.span.end_us;
    foreign_thread_ = thread;
  }
  work_.push_back(std::move(item));
}

}  // namespace jx
