#pragma once

#include <optional>

#include "core/graph/managed_rules.hpp"
#include "core/model/device_traits.hpp"

namespace jx {

/// The part of a RunGraph that knows which bytes each call uses, and finds what nothing orders.
/// Time plays no part: a sleep releases nothing.
class HazardRules {
 public:
  HazardRules(const StreamOrder& order, const DeviceTraits& device);
  HazardRules(const HazardRules&) = delete;
  HazardRules& operator=(const HazardRules&) = delete;

  /// Adds the hazards and holds of a call, which has taken its turn at `effects.position`, if any.
  void add(const Call& call, Effects& effects);

  void release_ended(Effects& effects) { holds_.release_ended(order_, effects); }

  const Holds& holds() const { return holds_; }

  /// What the call waits for, if it is a copy.
  CopyWait wait_of(const Call& call) const;

  /// Whether the CPU may not touch this managed buffer now, whatever holds it.
  bool shuts_out_host(Id buffer) const { return managed_.shuts_out_host(buffer); }

  struct Contexts {
    Id of_stream;
    Id other;  ///< The event's for RecordEvent, and otherwise the thread's.
  };

  /// Returns the two contexts if they differ. It changes nothing, so it serves for a failed call.
  std::optional<Contexts> mixes_contexts(const Call& call) const;

 private:
  struct BufferState {
    MemoryKind memory = MemoryKind::Pageable;  ///< Memory that was never allocated is pageable.
    Id context = 0;
    std::uint32_t released_at = 0;  ///< The site of the release, while the producer has the frame.
  };

  void launch(const Call& call, Effects& effects);
  void copy(const Call& call, Effects& effects);
  void release(const Call& call, Effects& effects);
  void host_access(const Access& access, Effects& effects) const;
  void gpu_access(const Call& call, const Access& access, Effects& effects);
  void check_still_acquired(Id buffer, Effects& effects) const;
  BufferState state_of(Id buffer) const;

  const StreamOrder& order_;
  bool managed_is_exclusive_;
  Holds holds_;
  ManagedRules managed_{order_, holds_};
  std::unordered_map<Id, BufferState> buffers_;
  std::unordered_map<Id, Id> event_contexts_;
};

}  // namespace jx
