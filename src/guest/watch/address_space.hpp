#pragma once

#include <map>
#include <unordered_map>

#include "guest/watch/operation.hpp"

namespace jx {

/// The program's live allocations. Each is known by its first address.
class AddressSpace {
 public:
  /// These stand for all memory that is in none. Accesses to them have no bytes.
  static constexpr Id kPageable = 1;
  static constexpr Id kUnknownOnDevice = 2;

  void add(const Allocation& allocation);
  void remove(Id buffer);

  const Allocation* find(Id buffer) const;
  const Allocation* containing(Address address) const;

  /// Those that the CPU can reach.
  std::vector<const Allocation*> host_visible_in(AddressRange range) const;

  template <class Holds>
  std::vector<Id> all_where(Holds holds) const {
    std::vector<Id> found;
    for (const auto& entry : memory_) {
      if (holds(entry.second)) found.push_back(entry.first);
    }
    for (const auto& entry : arrays_) {
      if (holds(entry.second)) found.push_back(entry.first);
    }
    return found;
  }

  /// A copy's source and destination. For a kernel, a write to the whole of each host-visible
  /// buffer that it is given. In either, an array's handle that is taken for an address is `flat`.
  std::vector<Access> accesses_of(const Operation& operation) const;

  /// Drops the words that give no access, for a kernel that will be launched many times.
  void drop_other_words(Operation& kernel) const;

  /// Whether one of the kernel's parameters is nothing but a pointer into the buffer.
  bool is_given_outright(const Operation& kernel, Id buffer) const;

 private:
  /// From either the CPU's address or the GPU's, the allocation and the offset in it.
  std::pair<const Allocation*, std::uint64_t> locate(Address address) const;
  const Allocation* given_by(const ParameterWord& word) const;
  Access access_to(const CopyEnd& end, bool writes) const;

  std::map<Address, Allocation> memory_;
  std::map<Address, Id> by_device_address_;
  std::unordered_map<Address, Allocation> arrays_;
  // Most words of most kernels are outside these bounds on all but plain device memory.
  Address lowest_given_ = ~Address{0};
  Address highest_given_ = 0;
};

/// The part of a buffer whose pages we may protect.
AddressRange guarded_part(const Allocation& buffer);

}  // namespace jx
