#pragma once

#include <array>
#include <atomic>

#include "guest/guard/address_range.hpp"

namespace jx {

/// Says, with no lock, that an address is nowhere near any range that was added. A signal handler
/// may call write(), and must not be made to wait for a thread that wants the heap.
class RegionFilter {
 public:
  /// One thread at a time may add.
  void add(AddressRange range) {
    if (range.empty()) return;
    lowest_ = std::min(lowest_.load(), range.begin);
    highest_ = std::max(highest_.load(), range.end);
    for_each_slot(slots_, range, [](auto& slot) { ++slot; });
  }
  void remove(AddressRange range) {
    for_each_slot(slots_, range, [](auto& slot) { --slot; });
  }

  bool may_overlap(AddressRange range) const {
    // This spares most words of a kernel's parameters a cache miss.
    if (range.end <= lowest_ || range.begin >= highest_) return false;
    bool found = false;
    for_each_slot(slots_, range, [&](const auto& slot) { found = found || slot != 0; });
    return found;
  }

 private:
  static constexpr unsigned kRegionBits = 21;
  static constexpr Address kSlots = 1U << 16U;

  template <class Slots, class Visit>
  static void for_each_slot(Slots& slots, AddressRange range, Visit visit) {
    if (range.empty()) return;
    const Address first = range.begin >> kRegionBits;
    const Address last = std::min((range.end - 1) >> kRegionBits, first + kSlots - 1);
    for (Address region = first; region <= last; ++region) visit(slots[region % kSlots]);
  }

  std::atomic<Address> lowest_{~Address{0}};
  std::atomic<Address> highest_{0};
  std::array<std::atomic<std::uint32_t>, kSlots> slots_ = {};
};

}  // namespace jx
