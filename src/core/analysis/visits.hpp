#pragma once

#include <map>

#include "core/analysis/trace_summary.hpp"
#include "core/model/recording.hpp"

namespace jx {

/// Numbers the user's lines, which several sites, processes and runs may share.
class LineIndex {
 public:
  std::size_t number_of(const Site& site);

  /// Each line's identity, with no totals yet.
  std::vector<LineTotals> lines;

 private:
  std::map<std::string, std::size_t> numbers_;
};

namespace visit_kind {
constexpr unsigned kCopy = 1;
constexpr unsigned kSync = 2;
constexpr unsigned kDeviceSync = 4;
constexpr unsigned kAllocation = 8;  ///< Or a free. A stream-ordered one does not count.
constexpr unsigned kPoll = 16;
}  // namespace visit_kind

/// One execution of a user's line: a call, or a copy and the sync that follows it there, as
/// PyTorch's .cpu() makes. Times are in microseconds from the start of the run.
struct Visit {
  std::size_t line = 0;
  std::uint64_t thread = 0;  ///< Unique in the run.
  unsigned kinds = 0;
  bool follows_launch = false;  ///< The thread launched work since its last visit.
  Span span;
  double blocked_us = 0;
  double wait_us = 0;
  double transfer_us = 0;
  double foreign_wait_us = 0;  ///< The part of the wait that only other threads' work caused.
  std::uint32_t foreign_thread = 0;
  double cpu_us = 0;
  double idle_after_us = 0;    ///< Until the thread's next CUDA call.
  double cpu_share_after = 0;  ///< Of the time until its next visit.
  std::uint64_t bytes = 0;
  Direction direction = Direction::OnDevice;
  MemoryKind memory = MemoryKind::Device;
  std::uint32_t first_wait = 0;  ///< Its entries in Timeline::waits.
  std::uint32_t end_wait = 0;
  std::uint32_t last_kernel = 0;  ///< The ids of the work that it ended up waiting for; 0 is none.
  std::uint32_t last_copy = 0;
};

struct Wait {
  std::uint32_t name = 0;
  float us = 0;
};

struct TimedWork {
  Span span;
  std::uint64_t size = 0;
  std::uint32_t name = 0;
  std::uint32_t id = 0;    ///< Unique in the run, from 1.
  std::uint32_t lane = 0;  ///< Its stream, unique in the run; 0 if unknown.
  std::uint16_t device = 0;
  WorkKind kind = WorkKind::Kernel;
};

/// The first error that poisons a context.
struct StickyError {
  std::uint32_t code = 0;
  std::size_t line = 0;
  std::uint32_t thread = 0;
  std::string api;
  /// The kernels that nobody had waited for, the likeliest first, each with its thread.
  std::vector<std::pair<std::string, std::uint32_t>> unfinished;
  std::uint64_t echoes = 0;
};

/// One run, with every process on one clock.
struct Timeline {
  std::vector<std::string> names = {"an unnamed kernel"};
  std::vector<Visit> visits;  ///< By start.
  std::vector<Wait> waits;
  std::vector<TimedWork> work;      ///< By start.
  std::vector<double> launches_us;  ///< When each kernel launch was made, in order.
  std::optional<StickyError> error;
  std::uint64_t lost = 0;
  double missing_us = 0;
  bool has_pinned_memory = false;
};

/// Works out what each blocking call depended on, and splits it.
Timeline build_timeline(const RunRecording& run, LineIndex& lines);

}  // namespace jx
