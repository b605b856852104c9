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

  bool has_arrays() const { return !arrays_.empty(); }

  /// Whether it is a memset or an upload by which a library sets up memory of its own.
  bool is_librarys_own(const Operation& operation) const;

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

  /// A copy's source and destination. For a kernel, a write to each host-visible
  /// buffer that it is given, but for a header before its pointer on the first page. In either, an
  /// array's handle that is taken for an address is `flat`.
  std::vector<Access> accesses_of(const Operation& operation) const;

  /// The allocation that a kernel would reach by this address, and the offset in it.
  std::pair<const Allocation*, std::uint64_t> pointed_at(Address address) const;

  /// The bytes from `address` on that the GPU can copy, and that the CPU cannot change unseen.
  AddressRange comparable_from(const Allocation& buffer, Address address) const;

  /// For a part of a reservation.
  void map(AddressRange range);
  void unmap(AddressRange range);

  /// Whether one of the kernel's parameters is nothing but a pointer into the buffer.
  bool is_given_outright(const Operation& kernel, Id buffer) const;

 private:
  /// From either the CPU's address or the GPU's, the allocation and the offset in it.
  std::pair<const Allocation*, std::uint64_t> locate(Address address) const;
  const Allocation* given_by(const ParameterWord& word) const;
  AddressRange mapped_from(Address address) const;
  Access access_to(const CopyEnd& end, bool writes) const;

  std::map<Address, Allocation> memory_;
  std::map<Address, Id> by_device_address_;
  std::unordered_map<Address, Allocation> arrays_;
  std::map<Address, Address> mapped_;  // the end of each stretch, by its start
  AddressRange bounds_{~Address{0}, 0};
  // Most words of most kernels are outside these bounds on all but plain device memory.
  Address lowest_given_ = ~Address{0};
  Address highest_given_ = 0;
};

/// The part of a buffer whose pages we may protect.
AddressRange guarded_part(const Allocation& buffer);

}  // namespace jx
