#pragma once

#include <array>
#include <vector>

#include "base/hash.hpp"
#include "core/model/sighting.hpp"
#include "guest/guard/address_range.hpp"

namespace jx {

// What a program asks of CUDA, by address and with nothing of CUDA's own types.

struct Allocation {
  AddressRange range;  ///< For an array, one byte at its handle.
  MemoryKind memory = MemoryKind::Device;
  std::uint32_t site = 0;
  std::uint32_t context = 0;
  Attachment attachment = Attachment::Global;
  bool registered = false;
  bool is_shared = false;  ///< Another process or a device may write the memory.
  Address on_device = 0;   ///< The GPU's address for the memory, if that is another.
  Id resource = 0;         ///< The graphics resource that an array lasts as long as.

  enum class Pages {
    Ours,
    Untouchable,  ///< Protecting them might change the program.
    Drivers,  ///< The driver protects them itself: managed memory where concurrentManagedAccess is
              ///< 0.
  };
  Pages pages = Pages::Ours;
  bool is_rounded_up = false;   ///< It may be a block of a framework's, larger than its tensor.
  bool is_librarys = false;     ///< cuDNN or the like made it for itself.
  bool is_reservation = false;  ///< Only what has been mapped into it is memory.
  std::uint64_t made_at = 0;    ///< The serial of the first work that can use it.

  Id id() const { return range.begin; }
  bool is_host_visible() const { return !is_gpu_only(memory); }
};

/// A word of a kernel's parameters that may be an address.
struct ParameterWord {
  Address value = 0;
  bool is_whole = false;  ///< The word is a parameter by itself, and no part of a structure.
  std::uint16_t parameter = 0;
  std::uint16_t offset = 0;  ///< In the parameter.
  std::uint16_t size = 0;    ///< The parameter's.

  /// The one parameter of a launch that gives them all as a block.
  static constexpr std::uint16_t kInBlock = 0xffff;
};

/// A launch's grid, and all in its parameters that is no address.
struct Scalars {
  std::uint64_t hash = 0;
  std::uint32_t grid_rows = 0;
  /// The integers that could be a count or an offset, of which the first few are kept.
  std::uint32_t number_count = 0;
  std::array<std::uint32_t, 3> numbers = {};

  /// `place` tells the word from the launch's others.
  void add(std::uint64_t word, std::uint64_t place) {
    constexpr std::uint64_t kSmallestFloat = 1U << 28U;  // As an integer, that is 2.5e-29.
    hash = hash_with(hash ^ place, word);
    for (const std::uint64_t half : {word & 0xffffffffU, word >> 32U}) {
      if (half == 0 || half >= kSmallestFloat) continue;
      if (number_count < numbers.size()) numbers[number_count] = static_cast<std::uint32_t>(half);
      ++number_count;
    }
  }

  bool has_number(std::uint64_t number) const {
    return number != 0 && std::find(numbers.begin(), numbers.end(), number) != numbers.end();
  }

  /// A smaller number may be a slot's.
  bool are_at_most_a_count() const {
    return number_count == 0 || (number_count == 1 && numbers[0] >= 32);
  }
};

/// A launch as it was given, which is quicker to keep than its words.
struct PackedLaunch {
  std::array<unsigned, 6> extents = {};  ///< The grid's and the block's.
  std::string parameters = {};           ///< One after another, with no padding.
  bool is_block = false;                 ///< They came as one block, which has its padding.
};

struct Kernel;

/// One end of a copy.
struct CopyEnd {
  Address address = 0;  ///< 0 for an array, and for the source of a memset.
  std::size_t width = 0;
  std::size_t rows = 1;
  std::size_t pitch = 0;
  bool is_pageable = false;  ///< What to take the end for, if it is in no allocation that we saw.
};

/// The addresses that one kernel, copy or memset is given. AddressSpace makes accesses of them.
struct Operation {
  enum class Kind { Kernel, Copy };

  Kind kind = Kind::Kernel;
  std::uint32_t name = 0;
  std::vector<ParameterWord> words = {};
  CopyEnd from = {};
  CopyEnd to = {};
  bool is_memset = false;
  bool is_partial = false;  ///< The operation copies more than its ends describe.
  Kernel* kernel = nullptr;
  Scalars scalars = {};
  PackedLaunch packed = {};
  /// It has no words or scalars yet, and none would point to memory that the CPU can reach.
  bool is_packed = false;
};

using Operations = std::vector<Operation>;

}  // namespace jx
