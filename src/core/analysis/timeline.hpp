#pragma once

#include "core/analysis/index.hpp"
#include "core/model/thread_sample.hpp"

namespace jx {

namespace visit_kind {
constexpr unsigned kCopy = 1;
constexpr unsigned kSync = 2;
constexpr unsigned kDeviceSync = 4;
constexpr unsigned kAllocation = 8;  ///< Or a free. A stream-ordered one does not count.
constexpr unsigned kPoll = 16;
constexpr unsigned kLoad = 32;
}  // namespace visit_kind

/// One execution of a user's line: a call, or a copy and the sync that follows it there, as
/// PyTorch's .cpu() makes.
struct Visit {
  std::uint32_t line = 0;
  std::uint32_t thread = 0;  ///< Unique in the run.
  unsigned kinds = 0;
  bool follows_launch = false;  ///< The thread launched work since its last visit.
  Span span = {};
  double blocked_us = 0;
  double wait_us = 0;
  double transfer_us = 0;
  double foreign_wait_us = 0;  ///< The part of the wait that only other threads' work caused.
  std::uint32_t foreign_thread = 0;
  double cpu_us = 0;
  double idle_after_us = 0;    ///< Until the thread's next CUDA call.
  double cpu_share_after = 0;  ///< Of the time until the thread's next visit.
  std::uint64_t bytes = 0;
  Direction direction = Direction::OnDevice;
  MemoryKind memory = MemoryKind::Device;
  std::vector<std::pair<std::uint32_t, float>> waited_us = {};  ///< By the number of a short name.
  std::uint32_t last_kernel = 0;  ///< The ids of the work that let the call go; 0 is none.
  std::uint32_t last_copy = 0;
  std::uint32_t path = 0;
  /// Tells apart the calls that one line makes in a frame. It never differs from frame to frame.
  std::uint32_t stack = 0;
  double shared_wait_us = 0;  ///< For another thread's work, ahead of this one's in its stream.
  std::uint32_t shared_thread = 0;
  std::vector<Span> holes = {};  ///< The parts of the wait that the work ahead does not explain.
};

/// A call that gave the GPU work. It shows where its thread was at that instant.
struct Enqueue {
  double at_us = 0;
  std::uint32_t thread = 0;
  std::uint32_t path = 0;
  bool is_launch = false;
};

/// What a replay needs of a call.
struct TimedCall {
  Span span = {};
  Id stream = 0;
  Id event = 0;
  std::uint32_t thread = 0;
  std::uint32_t path = 0;
  std::uint32_t context = 0;
  std::uint32_t flags = 0;  ///< Each call in a non-blocking stream has that flag.
  CallKind kind = CallKind::Other;
  /// How many times fewer bytes the kernel's result might take, as far as its name tells.
  std::uint8_t narrows_by = 1;
};

/// A ThreadSample, in the run's numbers.
struct Look {
  Span span;
  std::uint32_t thread = 0;
  std::uint32_t path = 0;
  std::uint32_t woken_by = 0;
  SampleKind kind = SampleKind::Running;
  double fault_us = 0;
};

/// An NVTX range.
struct Range {
  Span span;
  std::uint32_t thread = 0;
  std::uint32_t name = 0;
};

/// The first error that poisons a context.
struct StickyError {
  std::uint32_t code = 0;
  std::size_t line = 0;
  std::uint32_t thread = 0;
  std::string api;
  /// The kernels that nobody had waited for, the likeliest first, each with its thread.
  std::vector<std::pair<std::string, std::uint32_t>> unfinished;
};

/// The recent frames of a run, as they come out of its processes' graphs. Times count from the
/// start of the run.
struct Timeline {
  std::vector<Visit> visits;
  std::vector<Work> work;  ///< Its names are the Index's.
  std::vector<Enqueue> steps;
  std::vector<TimedCall> calls;
  std::vector<Look> looks;
  std::vector<Range> ranges;
  std::size_t weight = 0;  ///< The memory that those take, in pieces of work.
  double dropped_until_us = 0;
  std::map<std::uint32_t, std::uint32_t> last_dropped;  ///< The path of each thread's last call.

  // The rest is about the whole run.
  std::optional<StickyError> error;
  std::uint64_t faults = 0;  ///< The calls that returned a kernel's fault.
  std::uint64_t lost = 0;
  double missing_us = 0;
  bool has_pinned_memory = false;
  std::vector<std::uint32_t> process_of = {0};  ///< By thread. Both count from 1.
  std::uint32_t processes = 0;
  std::uint32_t streams = 0;

  void add(Visit visit);
  void add(const Work& done);
  void add(const Enqueue& step);
  void add(const TimedCall& call);
  void add(const Look& look);
  void add(const Range& range);

  /// Puts each list in the order of its starts, or for looks of their ends, as every query needs.
  void sort();

  /// A time by which between a quarter and a half of the timeline had ended.
  double middle_us() const;

  /// Drops what had ended by then.
  void drop_until(double us);
};

/// Gives the run's numbers to one process's threads.
class ThreadNumbers {
 public:
  explicit ThreadNumbers(Timeline& timeline)
      : timeline_(timeline), process_(++timeline.processes) {}

  /// 0 stays 0.
  std::uint32_t of(std::uint32_t thread);

 private:
  Timeline& timeline_;
  std::uint32_t process_;
  std::unordered_map<std::uint32_t, std::uint32_t> numbers_ = {{0, 0}};
};

}  // namespace jx
