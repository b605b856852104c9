#pragma once

#include <optional>

#include "core/graph/hazard.hpp"
#include "guest/watch/address_space.hpp"
#include "guest/watch/change_detector.hpp"
#include "guest/watch/host_functions.hpp"

namespace jx {

/// The CPU's use of some of one buffer.
struct Touch {
  const Allocation* buffer = nullptr;
  AddressRange range;
  bool writes = false;
  EarlierCall by = {};  ///< Only a system call has a name.
  /// If set, whether a kernel had changed these bytes, which can no longer be found out.
  std::optional<bool> changed = std::nullopt;
  /// The bytes that the program meant may start up to this much further on.
  std::size_t slack = 0;
};

/// Decides how sure each hazard is, and enters it in the log.
class Judge {
 public:
  Judge(const AddressSpace& space, const HostFunctions& host_functions, ChangeDetector& changes,
        HazardLog& log)
      : space_(space), host_functions_(host_functions), changes_(changes), log_(log) {}

  /// A free may wait for the whole device. It does not promise to, so it releases nothing, but
  /// work from before it is no longer certain to be running.
  void note_free(std::uint64_t serial) { last_free_ = serial; }

  /// The program orders its streams, and with `host_too` the CPU, by means that we do not follow.
  void note_unseen_ordering(bool host_too);

  /// Returns whether the touch is a certain hazard. `hazards` is not empty.
  bool judge_touch(const Touch& touch, const std::vector<Hazard>& hazards);

  /// For the hazards of an enqueue. `operation` is null for an attach.
  void judge_work(const Call& call, const Operation* operation, const std::vector<Hazard>& hazards);

  /// For two pieces of work that share bytes. `later` has the buffer.
  void judge_race(const Hold& later, const Hold& earlier, bool may_use_atomics);

  /// The stream's later work may be held back until the CPU has seen other work end.
  void note_host_function(Id stream) { with_host_functions_.insert(stream); }

  void note_staged_upload(std::uint32_t site) { staged_uploads_.insert(site); }

  /// A sighting with its call, its buffer and the latest of `others` filled in.
  HazardSighting describe(HazardKind kind, const EarlierCall& by, Id buffer,
                          std::vector<Hold> others) const;

 private:
  Doubt doubt_about(const Hold& earlier, bool is_hosts) const;
  bool judge_against_kernels(const Touch& touch, const std::vector<Hold>& kernels);
  void judge_parameter(const Call& call, const Operation* kernel, const Hazard& hazard);

  const AddressSpace& space_;
  const HostFunctions& host_functions_;
  ChangeDetector& changes_;
  HazardLog& log_;
  std::set<Id> with_host_functions_;
  std::set<std::uint32_t> staged_uploads_;  // by site
  std::uint64_t last_free_ = 0;
  bool streams_ordered_unseen_ = false;
  bool host_ordered_unseen_ = false;
};

}  // namespace jx
