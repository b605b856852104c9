#pragma once

#include <list>

#include "core/analysis/visits.hpp"

namespace jx {

/// Takes one traced process's calls and work as they come, puts them through its RunGraph, and adds
/// what leaves the graph to the run's timeline.
///
/// A call is recorded when it returns, and the GPU's times come later still. So the reader works in
/// rounds, and stays two rounds behind. The rounds go by the number of records and never by the
/// clock, so a live run and its recording give the same report.
class ProcessReader {
 public:
  ProcessReader(const RecordedProcess& process, std::uint64_t offset_ns, Timeline& timeline,
                Index& index, bool timed_by_events);

  bool reads(const RecordedProcess& process) const { return &process == &process_; }

  /// Work is already on the run's clock, and the rest is on the process's.
  void add(Call call);
  void add(const Work& work);
  void add(const ThreadSample& sample);
  void add(const NamedRange& range);

  /// Past `most_kept` nodes and pending calls, calls are split with whatever times have come.
  void next_round(std::size_t most_kept);

  /// Splits the calls from before `us` whose times have not come, and those that they held up. Some
  /// never come, as for a copy between two pageable buffers.
  void stop_waiting_before(double us);

  /// Whether the process has ended, and the other processes' readers have caught up with its end.
  bool is_done() const { return process_.ended && latest_ns_[0] == split_until_ns_; }

  /// Splits all that is left. No more may be added.
  void finish();

 private:
  struct ThreadState {
    bool launched = false;        ///< Since its last pending call.
    PendingCall* last = nullptr;  ///< Its last call, if that is pending.
  };

  void follow_until(std::uint64_t ns);
  void follow(const Call& call);
  void add_timed(const Call& call);
  void split_until(std::uint64_t ns, std::uint64_t patient_from_ns);
  void split(PendingCall& pending);
  void note_error(const PendingCall& pending);
  void retire_until(std::uint64_t ns, std::size_t most_nodes);
  void retire_unmatched(std::uint64_t ns);
  void hand_over(const Node& node, std::uint32_t stream);
  void hand_over(Work work, std::uint32_t site);
  void number_sites();
  void find_missing_end();
  std::uint32_t stream_number(Id stream);

  const RecordedProcess& process_;
  std::uint64_t offset_ns_;
  Timeline& timeline_;
  Index& index_;
  bool timed_by_events_;
  RunGraph graph_;
  ThreadNumbers numbers_{timeline_};
  VisitBuilder visits_{timeline_, index_, numbers_};

  std::vector<Call> unsorted_;
  std::list<PendingCall> pending_;
  std::unordered_map<std::uint32_t, ThreadState> threads_;
  /// The start of the latest call as of now, one round ago and two rounds ago.
  std::array<std::uint64_t, 3> latest_ns_ = {};
  std::uint64_t split_until_ns_ = 0;

  // These give the run's numbers and names for the process's.
  std::vector<CallPlace> places_;
  std::vector<std::uint32_t> sample_paths_;
  std::vector<std::uint32_t> names_;
  WorkNames work_names_;
  std::unordered_map<Id, std::uint32_t> streams_;
  std::unordered_map<Id, bool> is_blocking_;                          // by a stream's handle
  std::vector<std::uint8_t> narrowings_;                              // by name
  std::vector<bool> was_held_;                                        // by site
  std::vector<bool> was_launched_;                                    // by name
  std::unordered_map<std::uint32_t, std::uint64_t> billed_until_ns_;  // by stream

  bool runs_python_ = false;
  std::uint64_t lost_ = 0;
  std::uint64_t last_work_ns_ = 0;
  std::uint64_t last_wait_ns_ = 0;
  std::uint64_t fault_ns_ = kNever;
  std::uint64_t lost_until_ns_ = kNever;  // A launch from here on may simply not have been written.
  std::uint64_t cut_off_ns_ = kNever;     // A call that ends after this cannot be split.
};

}  // namespace jx
