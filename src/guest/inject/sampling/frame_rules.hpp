#pragma once

#include <optional>

#include "guest/inject/sampling/live_memory.hpp"

namespace jx::inject {

/// Where a value is, in terms of a frame's registers. The CFA is the caller's stack pointer.
struct Location {
  enum Base : std::uint8_t {
    Unchanged,  ///< The register still has the caller's value.
    Undefined,  ///< As a return address, this marks the outermost frame.
    Cfa,
    StackPointer,
    FramePointer,
    Unsupported,
  };

  Base base = Unchanged;
  std::int64_t offset = 0;
  bool is_in_memory = false;  ///< The value is at base plus offset, and not that sum itself.
};

/// How to get from a frame to its caller's, at one instruction.
struct FrameRules {
  Address function = 0;
  Location cfa = {};
  Location frame_pointer = {};
  Location return_address = {};
  /// On x86-64, how far below its frame pointer the function has saved registers.
  std::int64_t pushed_bytes = 0;
};

/// Follows the call frame information of the module whose .eh_frame_hdr is at `unwind_index`. The
/// tables are read like any live memory, so a module that is unloaded meanwhile does no harm.
std::optional<FrameRules> frame_rules_at(Address instruction, Address unwind_index,
                                         LiveMemory& memory);

}  // namespace jx::inject
