#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/model/call.hpp"
#include "core/model/hazard_kind.hpp"

namespace jx {

// What `check` saw in a process, before any of it is worded. Sites and names are a recording's.
// Enumerators and fields are saved, so new ones go at the end.

/// Why a hazard is only possible.
enum class Doubt : std::uint8_t {
  None,
  Unchanged,           ///< The kernel was not seen to change the touched bytes.
  OthersWrite,         ///< The memory is shared, so a change need not be the kernel's.
  BehindHostFunction,  ///< Which may be waiting for this very thread.
  MayBeUnused,         ///< The pointer is one word of a larger parameter.
  AfterFree,           ///< A free came between the two, and may have waited.
  OrderedUnseen,       ///< The program orders work by means that we do not follow.
  MayBeNeighbour,      ///< A string function may have loaded them on its way to other bytes.
  DriverForgave,       ///< The call succeeded.
  MayUseAtomics,       ///< Kernels may share the bytes, or order themselves, by atomics or a flag.
  StagedUpload,  ///< A blocking upload had returned, and only its last bytes may have been on their
                 ///< way.
};

/// A launch, copy or attach that is the other side of a hazard.
struct EarlierCall {
  std::uint32_t site = 0;
  std::uint32_t name = 0;  ///< The kernel's, or else the driver function's.
  bool is_kernel = false;

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.site, r.name, r.is_kernel);
  }
};

/// One kind of hazard between one pair of sites. A later record with the same
/// number replaces the earlier one.
struct HazardSighting {
  HazardKind kind = HazardKind::HostReadInFlight;
  Doubt doubt = Doubt::None;
  std::uint32_t site = 0;
  std::uint32_t name = 0;  ///< Of the kernel or function called there; 0 for a load or a store.
  std::vector<EarlierCall> others = {};  ///< Latest first, and at most kMostOthers.
  std::uint64_t all_others = 0;
  MemoryKind memory = MemoryKind::Device;
  bool registered = false;
  std::uint64_t buffer_bytes = 0;
  std::uint32_t buffer_site = 0;
  std::uint32_t result = 0;          ///< The call's CUresult.
  std::uint32_t stream_context = 0;  ///< Contexts count from 1 as they appear; 0 is none.
  std::uint32_t other_context = 0;
  std::uint32_t number = 0;
  std::uint64_t count = 0;
  bool is_kernel = false;  ///< Of a race between streams, whether the later side is.

  static constexpr std::size_t kMostOthers = 4;

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.kind, r.doubt, r.site, r.name, r.others, r.all_others, r.memory, r.registered,
          r.buffer_bytes, r.buffer_site, r.result, r.stream_context, r.other_context, r.number,
          r.count, r.is_kernel);
  }
};

/// What was watched, and then what was not.
enum class Counted : std::uint8_t {
  Buffers,
  Transfers,
  Kernels,
  SharedPages,       ///< Pages opened for a neighbour, a system call or the driver.
  EdgePages,         ///< Of registered memory.
  UnguardedBuffers,  ///< Their pages are not ours to protect.
  DriversBuffers,    ///< The driver protects their pages itself.
  Refusals,          ///< The system would not protect pages.
  Uncompared,        ///< Kernel holds whose bytes were not all compared.
  UnreadKernels,     ///< Launches whose parameters could not be read.
  UnreadWork,        ///< Other work that we cannot see into.
  Excused,           ///< Touches during a host function, and prefetches to the CPU.
  UnseenOrdering,
  NoShim,
  Detached,          ///< CUPTI was taken away.
  UnknownCalls,      ///< They take a stream or an event. `trace` counts these too.
  UnknownStores,     ///< Kernels beside other streams' work whose writes are not all known.
  UnprovenPointers,  ///< Launches with a pointer to another stream's writes that proves nothing.
  ForgottenWork,     ///< Work that was outstanding for too long to be kept.
  PartlyHeldPages,   ///< Pages left open for the bytes on them that are not held.
};

constexpr std::size_t kCountedKinds = static_cast<std::size_t>(Counted::PartlyHeldPages) + 1;

/// A running total. A later record of the same kind replaces the earlier one.
struct Count {
  Counted kind = Counted::Buffers;
  std::uint64_t value = 0;

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.kind, r.value);
  }
};

}  // namespace jx
