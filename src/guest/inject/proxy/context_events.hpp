#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "core/graph/work_window.hpp"
#include "guest/inject/driver.hpp"
#include "guest/inject/proxy/clock_offset.hpp"

namespace jx::inject {

/// A point in a stream whose time we will learn, and the work that ends there.
struct Mark {
  CUevent event = nullptr;          ///< With none, the mark's time is `known_ns`.
  std::uint64_t recorded_ns = 0;    ///< All times are the host's, since the start.
  std::optional<Work> work = {};    ///< Its start is that of its call.
  std::uint64_t known_ns = kNever;  ///< When the program had waited for the mark.
};

/// Launches that have no mark behind them yet, and that count as one piece of work. In a crowded
/// stream, copies join them.
struct LaunchGroup {
  Work work;
  std::uint32_t thread = 0;  ///< Of the last call.
  std::size_t calls = 1;
  bool may_be_marked = true;  ///< An event behind it would wait for nothing else.
};

struct MarkedStream {
  CUstream handle = nullptr;
  StreamKind kind = StreamKind::Blocking;
  std::deque<Mark> marks = {};
  std::optional<LaunchGroup> group = {};
  std::uint64_t reached_ns = 0;  ///< The time of the last mark that has been read.

  // What EventTimer decides by.
  std::uint32_t owner = 0;  ///< The only thread that can name the stream, if there is one.
  bool is_destroyed = false;
  bool is_being_marked = false;
  bool is_idle = true;          ///< The program has waited for all that is in it.
  bool is_quiet = true;         ///< It has had no work since it was idle, but for blocking copies.
  bool is_held = false;         ///< Since its last mark, it has had to wait for something else.
  std::uint64_t conflicts = 0;  ///< The count of the other side's calls, as of its own last.
  std::uint64_t launched_ns = 0;
  std::uint64_t line = 0;  ///< Of its last launch.
};

/// Whether so many of our events wait in the stream that more could fill its queue.
bool is_crowded(const MarkedStream& stream);

/// One context's streams, and our events in them. None of this waits for the GPU, but that `mark`
/// blocks behind a full queue as any call does.
class ContextEvents {
 public:
  explicit ContextEvents(CUcontext context);

  Address handle() const { return address_of(context_); }

  /// Records an event in the stream `in`, at which `work` of `stream` has ended. It lets go of
  /// `held` meanwhile. Returns false if the driver would not.
  bool mark(MarkedStream& stream, CUstream in, const std::optional<Work>& work, std::mutex& held);

  /// Queues the work whose marks have been reached. One thread reads at a time, and it lets go of
  /// `held` while it asks the driver, which can take milliseconds in all.
  void read(bool is_last, std::mutex& held);

  void forget_spent_streams();

  std::map<Id, MarkedStream> streams;

 private:
  struct Reading {
    MarkedStream* stream;
    std::size_t place;  ///< Among the stream's marks.
    CUevent event;
    std::optional<double> gpu_ns = {};
  };

  std::vector<Reading> reached_marks(bool is_last, std::mutex& held);
  std::optional<double> gpu_ns_of(CUevent& event);
  bool may_read(const MarkedStream& stream, std::size_t place) const;

  CUcontext context_;
  CUdevice device_ = 0;
  bool query_opens_managed_memory_ = false;
  std::vector<CUevent> spare_events_;
  std::size_t events_made_ = 0;
  CUevent base_ = nullptr;  // The driver gives only the time from one event to another.
  double base_ns_ = 0;
  ClockOffset offset_;
};

}  // namespace jx::inject
