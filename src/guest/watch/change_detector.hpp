#pragma once

#include <atomic>
#include <map>
#include <set>

#include "core/graph/unawaited.hpp"
#include "guest/guard/page_guard.hpp"
#include "guest/watch/hazard_log.hpp"

namespace jx {

/// Finds out whether a kernel changed the bytes that the CPU touched while it held them.
///
/// A change counts only if nothing else can have made it. The guard vouches that the CPU did not.
/// Work that the host has waited for may have, so the comparison starts afresh after such a wait;
/// so may work that comes after the touch, and it ends before any is enqueued.
class ChangeDetector {
 public:
  /// The most that the copies of buffers may take together.
  static constexpr std::size_t kMostBaselineBytes = std::size_t{256} << 20U;

  ChangeDetector(PageGuard& guard, HazardLog& log, TimeBudget& budget)
      : guard_(guard), log_(log), budget_(budget) {}

  /// Copies the buffer's guarded part, unless there is a copy that still serves. The guard must
  /// keep the CPU from writing it.
  void take_baseline(Id buffer, AddressRange part);

  void note_writer(Id buffer, Position position);

  /// Ends the comparison for each buffer that the host has now waited for a writer of, and returns
  /// them.
  std::set<Id> after_wait(const StreamOrder& order);

  void forget(Id buffer);

  /// The first byte in `range` that has changed since the baseline, or the range's end.
  Address first_change(Id buffer, AddressRange range);

  /// Confirms the sighting if these bytes have changed from what they now are by the time of
  /// conclude. With `since_baseline`, from what they were then.
  void compare_later(Id buffer, AddressRange range, const HazardSighting& sighting,
                     bool since_baseline);

  const std::set<Id>& buffers_being_compared() const { return being_compared_; }
  void end_comparisons(Id buffer);
  void end_all_comparisons();

  /// Any thread may ask, with no lock.
  bool may_be_comparing() const { return may_be_comparing_; }

 private:
  struct Copy {
    AddressRange range;
    std::vector<std::uint8_t> bytes;
    PageGuard::Moment taken_at = 0;
  };

  struct Comparison {
    HazardSighting sighting;
    Copy copy;
    AddressRange rest;  ///< For which the baseline serves.
  };

  struct BufferInStream {
    Id buffer;
    Id stream;
  };

  /// The writers of one buffer in one stream that may not have been waited for.
  struct Writers {
    Unawaited<BufferInStream>::Handle first;
    std::uint64_t last_tick = 0;
  };

  struct File {
    Copy baseline;
    std::vector<Comparison> comparisons;
    std::map<Id, Writers> writers;  // by stream
  };

  bool take(Copy& copy, AddressRange range);
  Address first_change_from(const Copy& copy, AddressRange range);
  bool is_sealed(const Copy& copy, AddressRange range) const;
  void drop_baseline(File& file);

  PageGuard& guard_;
  HazardLog& log_;
  TimeBudget& budget_;
  std::map<Id, File> files_;
  Unawaited<BufferInStream> first_writers_;
  std::set<Id> being_compared_;
  std::size_t baseline_bytes_ = 0;
  std::atomic<bool> may_be_comparing_{false};
};

}  // namespace jx
