#pragma once

#include <optional>

#include "guest/inject/sampling/dwarf_reader.hpp"

namespace jx::inject {

/// What .eh_frame says of one function: its FDE, and the CIE that this shares with others.
struct UnwindEntry {
  Address function;
  std::uint64_t code_step;
  std::int64_t data_step;
  std::uint64_t return_register;
  DwarfReader common_program;
  DwarfReader own_program;
};

std::optional<UnwindEntry> find_unwind_entry(Address instruction, Address unwind_index,
                                             LiveMemory& memory);

}  // namespace jx::inject
