#pragma once

#include <optional>

#include "core/graph/managed_rules.hpp"
#include "core/model/device_traits.hpp"

namespace jx {

/// Finds what nothing orders, a record at a time and in bounded memory. Time plays no part: a
/// sleep releases nothing.
class Rules {
 public:
  explicit Rules(const DeviceTraits& device);
  Rules(const Rules&) = delete;
  Rules& operator=(const Rules&) = delete;

  Effects apply(const Record& record);

  const Holds& holds() const { return holds_; }
  const StreamOrder& order() const { return order_; }

  /// Whether the CPU may not touch this managed buffer now, whatever holds it.
  bool shuts_out_host(Id buffer) const { return managed_.shuts_out_host(buffer); }

  struct Contexts {
    Id of_stream;
    Id other;  ///< The event's for RecordEvent, and otherwise the thread's.
  };

  /// The two, if they differ. It changes nothing, so it serves for a call that failed.
  std::optional<Contexts> mixes_contexts(const Record& record) const;

 private:
  struct BufferState {
    MemoryKind memory = MemoryKind::Pageable;  ///< As is any that was never allocated.
    Id context = 0;
    Id released_at = 0;  ///< While its producer has it.
  };

  void allocate(const Record& record);
  void launch(const Record& record);
  void copy(const Record& record);
  void record_event(const Record& record);
  void release(const Record& record);
  void host_access(const Record& record, const Access& access);
  void gpu_access(const Record& record, const Access& access, Position position);
  void check_still_acquired(const Record& record, Id buffer);
  void wait_for(const Frontier& frontier);
  BufferState state_of(Id buffer) const;

  bool managed_is_exclusive_;
  StreamOrder order_;
  Holds holds_;
  ManagedRules managed_{order_, holds_};
  std::unordered_map<Id, BufferState> buffers_;
  std::unordered_map<Id, Id> event_contexts_;
  Effects effects_;
};

}  // namespace jx
