#pragma once

#include <optional>
#include <vector>

#include "core/model/call.hpp"
#include "guest/guard/address_range.hpp"

namespace jx {

/// Rows of bytes to copy, which one call of cuMemcpy2DAsync can do.
struct SampledRows {
  std::size_t offset = 0;
  std::size_t width = 0;
  std::size_t pitch = 0;
  std::size_t count = 1;

  std::size_t bytes() const { return width * count; }
};

/// Which of the `bytes` after a pointer a snapshot takes: all of the first `head`, and a thinning
/// sample of the rest, up to the very last.
std::vector<SampledRows> rows_to_sample(std::size_t bytes, std::size_t head);

/// What a kernel was seen to write after one of its pointers. All ranges are offsets from that.
struct Stores {
  /// The first runs of changed bytes. Nothing is inferred about these.
  std::vector<AddressRange> changed;
  /// Every sample of this range had changed throughout, so the kernel is taken to write all of it.
  AddressRange solid;
  /// From the first changed byte to the last.
  AddressRange hull;
  /// The stores start at the pointer itself, and not at some offset from it.
  bool start_at_pointer = false;
  /// The gaps are those of data that happened not to change, and follow no pattern.
  bool has_random_gaps = false;
  /// A pointer between two multiples of this may be to another channel.
  std::size_t stride = 1;

  /// False where only the first byte is known, from the kernel's library or its other launches.
  bool has_extent() const { return !solid.empty(); }

  /// Whether any written byte is among those of `access`, whose offset is from the same pointer.
  bool touch(const Access& access) const;

  /// Whether a second pointer, this far after the first, points at written bytes.
  bool contain(Address offset) const;

  /// Whether `other`, from a pointer that is `distance` further on, has a written byte in common.
  bool overlap(const Stores& other, Address distance) const;

  /// Whether two launches with the same parameters wrote in different places, as where an index
  /// comes from memory.
  bool differ_from(const Stores& other) const;
};

/// Compares two snapshots, each of which has the bytes of `rows` one after another. `element` is
/// the size of what the pointer points to, or 0 if that is unknown. Nothing if they are the same.
std::optional<Stores> stores_between(const std::uint8_t* before, const std::uint8_t* after,
                                     const std::vector<SampledRows>& rows, std::size_t element);

}  // namespace jx
