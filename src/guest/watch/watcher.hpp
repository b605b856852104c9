#pragma once

#include "core/graph/run_graph.hpp"
#include "guest/guard/region_filter.hpp"
#include "guest/watch/held_pages.hpp"
#include "guest/watch/stream_races.hpp"

namespace jx {

/// Follows a program's CUDA calls in a RunGraph, and keeps the pages that the GPU holds
/// protected. One thread at a time may use it, but for `filter`.
class Watcher {
 public:
  Watcher(bool managed_is_exclusive, Publisher& publisher, TimeBudget budget = TimeBudget());

  void allocate(Allocation allocation);

  /// Comes before the memory goes. A buffer that we never saw is left alone.
  void free(Id buffer);

  /// The same for a free that takes a turn in a stream.
  void free_in_stream(const Call& call, Id buffer);

  /// For a part of a reservation. The driver waits for nothing before it unmaps.
  void map(AddressRange range) { space_.map(range); }
  void unmap(AddressRange range);

  /// The last piece of work in each other stream that need not end before the call's would start.
  std::vector<Position> work_beside(const Call& call) const;

  /// For a call that may, and need not, wait for the whole device.
  void may_have_waited() { judge_.note_free(serial_); }

  /// For a call that names no memory: a new stream or event, a wait, a sync.
  void order(const Call& call);

  /// Comes before the driver is given the work. `enqueue` or `abandon` must follow, with the
  /// result.
  std::vector<Access> prepare(const Operations& operations);
  void abandon(const std::vector<Access>& prepared);

  /// Reports a copy that failed because it was given an array's handle.
  void check_refused(const Call& call, const Operations& copies);

  /// Returns whether a kernel now holds guarded memory.
  bool enqueue(const Call& call, const Operations& operations, const std::vector<Access>& prepared,
               const WorkNotes& notes = {});

  void attach(Call call, Address address);

  /// What was attached to the stream becomes global.
  void destroy_stream(Id stream);

  /// Keeps the pages open until the host has waited for the stream's next operation. The driver
  /// fails a prefetch to the CPU if it finds them protected.
  void lend_to_prefetch(const Call& prefetch, AddressRange range);

  /// Enqueues a host function, and returns its number for the two calls round its run.
  Id add_host_function(const Call& call);
  void begin_host_function(Id number);
  void end_host_function(Id number);
  bool runs_host_function() const { return host_functions_.any_runs(); }

  /// For a launch, copy or event record, whether or not it succeeded.
  bool mixes_contexts(const Call& call) const {
    return graph_.rules().mixes_contexts(call).has_value();
  }
  void report_contexts(const Call& call);

  /// `call` returned a kernel's fault. `is_culprit` if it is a launch that was waited for alone.
  void report_gpu_fault(const Call& call, bool is_culprit);

  /// The streams whose kernels may yet change bytes that the CPU has touched. Waiting for them
  /// before `prepare` or `end_comparisons` settles it.
  std::vector<Id> streams_to_wait_for();
  void end_comparisons();
  bool may_be_comparing() const { return changes_.may_be_comparing(); }

  /// The hazards of a touch by the CPU, against work numbered up to `latest`.
  std::vector<Hazard> hazards_of(const Touch& touch, std::uint64_t latest);
  std::uint64_t serial() const { return serial_; }

  const AddressSpace& space() const { return space_; }
  const RegionFilter& filter() const { return filter_; }
  PageGuard& guard() { return guard_; }
  ChangeDetector& changes() { return changes_; }
  Judge& judge() { return judge_; }
  StreamRaces& races() { return races_; }
  HazardLog& log() { return log_; }
  TimeBudget& budget() { return budget_; }

 private:
  Effects apply(const Call& call);
  void follow(const Effects& effects);
  void guard_managed(bool rearm);
  void take_back_from_prefetches();
  AddressRange pages_of(const Access& access) const;
  std::vector<Id> streams_of_kernels_holding(Id buffer) const;

  RegionFilter filter_;
  AddressSpace space_;
  RunGraph graph_;
  PageGuard guard_;
  TimeBudget budget_;
  HazardLog log_;
  HeldPages held_{guard_, space_, log_};
  ChangeDetector changes_{guard_, log_, budget_};
  HostFunctions host_functions_;
  Judge judge_{space_, host_functions_, changes_, log_};
  StreamRaces races_{graph_.order(), space_, judge_, log_};

  bool managed_is_exclusive_;
  std::uint64_t serial_ = 0;
  std::map<Id, bool> managed_shut_;
  std::map<Id, Id> attached_streams_;  // by buffer
  std::vector<std::pair<Position, AddressRange>> prefetches_;
  bool has_faulted_ = false;
};

}  // namespace jx
