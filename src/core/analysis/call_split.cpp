#include "core/analysis/call_split.hpp"

#include <algorithm>

namespace jx {
namespace {

/// CUPTI places GPU times on the host's clock by interpolation, which can be a little off.
constexpr std::uint64_t kClockSlackNs = 100000;

/// A queue holds about a thousand launches. A slow launch with far fewer ahead of it is loading its
/// kernel, and is not waiting.
constexpr std::size_t kFullQueue = 256;

double us_of(std::uint64_t ns) {
  return static_cast<double>(ns) / 1e3;
}

std::uint64_t settled_ns(const Frontier& frontier, const Dependencies& dependencies) {
  std::uint64_t latest = 0;
  for (const Position& position : frontier.positions()) {
    latest = std::max(latest, dependencies.entries(position.stream)[position.tick - 1].settled_ns);
  }
  return latest;
}

/// The work that a call depends on and that was unfinished when it began.
class Backlog {
 public:
  Backlog(const ApiCall& call, const Dependencies& dependencies,
          const std::vector<std::string>& names)
      : call_(call), dependencies_(dependencies), names_(names) {}

  void add(Position last) {
    const std::vector<Enqueued>& entries = dependencies_.entries(last.stream);
    // Work that a helper puts in this thread's stream, as PyTorch's autograd does, is its own.
    const bool is_own_stream = dependencies_.has_used(call_.thread, last.stream);
    std::uint64_t next_start_ns = call_.end_ns();
    for (Position at = last; at.tick > 0 && !dependencies_.is_known_to_have_ended(at); --at.tick) {
      const Enqueued& entry = entries[at.tick - 1];
      const std::uint32_t thread = is_own_stream ? call_.thread : entry.call->thread;
      if (entry.call->kind == ApiKind::Untimed) {
        // It had the stream to itself from the end of one timed entry to the start of the next.
        note({names_[entry.call->name], {us_of(entry.settled_ns), us_of(next_start_ns)}, false},
             thread);
        next_start_ns = entry.settled_ns;
      }
      if (entry.first != entry.last && entry.settled_ns <= call_.start_ns) break;
      for (const Work* done : entry) {
        next_start_ns = std::min(next_start_ns, done->start_ns);
        add(*done, thread);
      }
    }
  }

  void add(const Work& done, std::uint32_t thread) {
    if (done.end_ns() <= call_.start_ns) return;
    const bool is_copy = done.kind == WorkKind::Copy;
    const Work*& last = is_copy ? last_copy_ : last_kernel_;
    if (last == nullptr || claim_of(done) > claim_of(*last)) last = &done;
    note({is_copy                         ? "a copy"
          : done.kind == WorkKind::Memset ? "a memset"
                                          : names_[done.name],
          {us_of(done.start_ns), us_of(done.end_ns())},
          is_copy},
         thread);
  }

  CallSplit split() const {
    const Span span{us_of(call_.start_ns), us_of(call_.end_ns())};
    CallSplit result{split_call(span, work_), 0, foreign_thread_, last_kernel_, last_copy_};
    const double own_us = Span{span.start_us, own_end_us_}.length_us();
    if (foreign_thread_ != 0) result.foreign_wait_us = std::max(0.0, result.split.wait_us - own_us);
    return result;
  }

 private:
  /// Work that outlasted the call, such as a launch on another thread that raced with it, is not
  /// what let it go.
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

  const ApiCall& call_;
  const Dependencies& dependencies_;
  const std::vector<std::string>& names_;
  std::vector<GpuWork> work_;
  double own_end_us_ = 0;
  double foreign_end_us_ = 0;
  std::uint32_t foreign_thread_ = 0;
  const Work* last_kernel_ = nullptr;
  const Work* last_copy_ = nullptr;
};

/// A launch behind a full queue is let go when a place comes free. Returns the last entry that had
/// ended by then.
std::optional<Position> place_freed_by(const ApiCall& call, Dependencies& dependencies) {
  const Id stream = dependencies.stream_of(call);
  const std::vector<Enqueued>& entries = dependencies.entries(stream);
  const auto first_unfinished = [&](std::uint64_t ns) {
    return std::partition_point(entries.begin(), entries.end(),
                                [&](const Enqueued& entry) { return entry.settled_ns <= ns; });
  };
  std::size_t ahead = 0;
  for (auto entry = first_unfinished(call.start_ns);
       entry < entries.end() - 1 && ahead < kFullQueue; ++entry) {
    ahead += std::max<std::size_t>(1, static_cast<std::size_t>(entry->last - entry->first));
  }
  if (ahead < kFullQueue) return std::nullopt;
  const auto freed = static_cast<std::uint64_t>(first_unfinished(call.end_ns()) - entries.begin());
  return Position{stream, std::min<std::uint64_t>(freed + 1, entries.size() - 1)};
}

CopyWait wait_of(const ApiCall& call, const Enqueued& own) {
  if (own.first == own.last) return CopyWait::Staging;  // as between two pageable buffers
  return wait_of_copy((*own.first)->from, (*own.first)->to, call.has(api_flag::kSynchronous));
}

}  // namespace

std::optional<CallSplit> split_traced_call(const ApiCall& call, const Enqueued* own,
                                           Dependencies& dependencies,
                                           const std::vector<std::string>& names) {
  Backlog backlog(call, dependencies, names);
  if (call.kind == ApiKind::CreateStream) return std::nullopt;
  if (call.kind == ApiKind::Allocate || call.has(api_flag::kStreamOrdered)) return backlog.split();
  const bool copies = call.kind == ApiKind::Copy;
  const CopyWait copy_wait = copies ? wait_of(call, *own) : CopyWait::Nothing;
  if (own != nullptr && copy_wait == CopyWait::Nothing) {
    const auto freed = call.site != 0 ? place_freed_by(call, dependencies) : std::nullopt;
    if (freed) backlog.add(*freed);
    if (!freed && !copies) return std::nullopt;
    return backlog.split();
  }

  Frontier frontier = dependencies.frontier_of(call);
  const bool must_wait = copies ? copy_wait == CopyWait::Completion : call.kind != ApiKind::Free;
  bool waited = must_wait;
  if (!must_wait) {
    // A free or a staged upload may wait or not. It did if what was ahead of it ended before it
    // returned. An upload's own transfer may come later.
    std::uint64_t ahead_ns = settled_ns(frontier, dependencies);
    if (copies && own->first != own->last) ahead_ns = (*own->first)->start_ns;
    waited = ahead_ns <= call.end_ns() + kClockSlackNs;
  }
  if (waited) {
    for (const Position& position : frontier.positions()) backlog.add(position);
  }
  CallSplit result = backlog.split();
  if (must_wait && !call.has(api_flag::kGaveUp)) {
    dependencies.ended_by(call.end_ns(), std::move(frontier));
  }
  return result;
}

}  // namespace jx
