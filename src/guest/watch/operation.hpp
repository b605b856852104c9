#pragma once

#include <vector>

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

  Id id() const { return range.begin; }
  bool is_host_visible() const { return !is_gpu_only(memory); }
};

/// A word of a kernel's parameters that may be an address.
struct ParameterWord {
  Address value = 0;
  bool is_whole = false;  ///< The word is a parameter by itself, and no part of a structure.
};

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
};

using Operations = std::vector<Operation>;

}  // namespace jx
