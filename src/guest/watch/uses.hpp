#pragma once

#include <memory>

#include "guest/watch/footprints.hpp"

namespace jx {

/// What one piece of work is known to do with some of one allocation.
struct Use {
  enum class Kind : std::uint8_t {
    Bytes,    ///< A copy, a memset or a free, whose bytes are exact.
    Stores,   ///< A kernel was seen to write here.
    Pointer,  ///< A kernel is given this address, and no more is known.
  };

  AddressRange hull;  ///< No byte outside it is known to be used.
  std::uint64_t tick = 0;
  std::uint64_t serial = 0;
  EarlierCall by;
  Kind kind = Kind::Bytes;
  bool writes = false;
  bool is_free = false;
  /// A kernel may write more from here on than is known.
  bool may_write_unseen = false;
  std::uint64_t pitch = 0;  ///< These two are as in an Access.
  std::uint64_t width = 0;
  Pointer pointer = {};  ///< For a kernel. Its `buffer` is no longer valid.
  std::shared_ptr<const Stores> stores = nullptr;
};

enum class Sharing {
  None,
  Unknown,  ///< A pointer leads to the written bytes, and proves nothing.
  Bytes,
};

/// Whether `other` uses what `write` writes. Both are in the allocation with this range.
Sharing sharing_of(const Use& write, const Use& other, AddressRange allocation,
                   const Footprints& footprints);

/// Whether the bytes that the two share may be a flag or a counter, which kernels can share safely.
bool may_be_synchronisation(const Use& write, const Use& other);

}  // namespace jx
