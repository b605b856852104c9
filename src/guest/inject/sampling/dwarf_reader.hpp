#pragma once

#include "guest/inject/sampling/live_memory.hpp"

namespace jx::inject {

/// Takes DWARF's values from memory one after another. After a failure it gives zeros.
class DwarfReader {
 public:
  DwarfReader(LiveMemory& memory, AddressRange range) : memory_(&memory), rest_(range) {}

  Address place() const { return rest_.begin; }
  bool has_failed() const { return has_failed_; }
  bool has_more() const { return !has_failed_ && !rest_.empty(); }

  template <class T>
  T take() {
    T value{};
    has_failed_ = has_failed_ || rest_.size() < sizeof value ||
                  !memory_->read(rest_.begin, &value, sizeof value);
    rest_.begin += sizeof value;
    return has_failed_ ? T{} : value;
  }

  std::uint64_t take_unsigned() { return take_leb128(false); }
  std::int64_t take_signed() { return static_cast<std::int64_t>(take_leb128(true)); }

  /// The next `bytes`, as a reader of their own.
  DwarfReader take_part(std::uint64_t bytes) {
    DwarfReader part(*memory_, AddressRange::of(rest_.begin, bytes));
    part.has_failed_ = has_failed_ = has_failed_ || bytes > rest_.size();
    rest_.begin = part.rest_.end;
    return part;
  }

  /// A pointer in one of the encodings DW_EH_PE_*, absolute or relative to its own place.
  Address take_pointer(unsigned encoding) {
    constexpr unsigned kFromPlace = 0x10;
    const Address base = (encoding & 0x70U) == kFromPlace ? place() : 0;
    switch (encoding & 0x0fU) {
      case 0x0:
      case 0x4:
      case 0xc:
        return base + take<Address>();
      case 0x3:
        return base + take<std::uint32_t>();
      case 0xb:
        return base + static_cast<Address>(take<std::int32_t>());
      default:
        has_failed_ = true;
        return 0;
    }
  }

 private:
  std::uint64_t take_leb128(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const unsigned byte = take<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte >= 0x80) continue;
      return is_signed && byte >= 0x40 ? value | ~std::uint64_t{0x7f} << shift : value;
    }
    has_failed_ = true;
    return 0;
  }

  LiveMemory* memory_;
  AddressRange rest_;
  bool has_failed_ = false;
};

}  // namespace jx::inject
