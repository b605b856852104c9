#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace jx {

using Address = std::uintptr_t;

inline Address address_of(const volatile void* pointer) {
  return reinterpret_cast<Address>(pointer);
}

inline void* pointer_to(Address address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline Address page_bytes() {
  static const auto bytes = static_cast<Address>(::sysconf(_SC_PAGESIZE));
  return bytes;
}

inline Address page_start(Address address) {
  return address & ~(page_bytes() - 1);
}

/// [begin, end).
struct AddressRange {
  Address begin = 0;
  Address end = 0;

  /// Cut short where it would wrap.
  static AddressRange of(Address begin, std::size_t bytes) {
    return {begin, begin + std::min(bytes, ~begin)};
  }

  bool empty() const { return begin >= end; }
  std::size_t size() const { return empty() ? 0 : end - begin; }
  bool contains(Address address) const { return address >= begin && address < end; }

  AddressRange within(AddressRange other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }

  /// The pages that it has to itself.
  AddressRange whole_pages() const {
    return {page_start(begin + page_bytes() - 1), page_start(end)};
  }
};

}  // namespace jx
