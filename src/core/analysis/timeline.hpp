#pragma once

#include <set>
#include <unordered_map>

#include "core/analysis/trace_summary.hpp"
#include "core/model/recording.hpp"

namespace jx {

/// Numbers the user's lines and the kernels' names, which processes and runs share.
class Index {
 public:
  std::uint32_t line_number(const Site& site);

  /// Two kernels with one short name keep their own numbers.
  std::uint32_t name_number(const std::string& name);

  /// For a name that is shown as it is, such as a line's.
  std::uint32_t label_number(const std::string& label);

  std::vector<LineTotals> lines;               ///< Each line's identity, with no totals.
  std::set<std::uint32_t> lines_with_library;  ///< Their first copy or sync has named it.
  std::vector<std::string> short_names = {"an unnamed kernel"};

 private:
  std::unordered_map<std::string, std::uint32_t> line_numbers_;
  std::unordered_map<std::string, std::uint32_t> name_numbers_ = {{"", 0}};
  std::unordered_map<std::string, std::uint32_t> label_numbers_;
};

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
  std::vector<double> launches_us;
  std::size_t weight = 0;  ///< The memory that those three take, in pieces of work.

  // The rest is about the whole run.
  std::optional<StickyError> error;
  std::uint64_t faults = 0;  ///< The calls that returned a kernel's fault.
  std::uint64_t lost = 0;
  double missing_us = 0;
  bool has_pinned_memory = false;
  std::uint32_t threads = 0;
  std::uint32_t streams = 0;

  void add(Visit visit);
  void add(const Work& done);
  void add_launch(double at_us);

  /// Puts each list in the order of its starts, as every query needs.
  void sort();

  /// A time by which between a quarter and a half of the timeline had ended.
  double middle_us() const;

  /// Drops what had ended by then.
  void drop_until(double us);
};

}  // namespace jx
