#pragma once

#include <array>

#include "guest/guard/address_range.hpp"

namespace jx::inject {

/// The general registers, by the numbers that instructions have for them.
using GeneralRegisters = std::array<Address, 32>;
using InstructionBytes = std::array<std::uint8_t, 16>;

/// The addresses that an instruction reads or writes, less any constant offset, or 0. The
/// instruction is taken to be one that touches data, as one that has faulted is.
using MemoryOperands = std::array<Address, 2>;

MemoryOperands x86_operands(const InstructionBytes& bytes, const GeneralRegisters& registers);
MemoryOperands aarch64_operands(const InstructionBytes& bytes, const GeneralRegisters& registers);

}  // namespace jx::inject
