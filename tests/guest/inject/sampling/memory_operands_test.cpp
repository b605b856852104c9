#include "guest/inject/sampling/memory_operands.hpp"

#include <gtest/gtest.h>

#include <cstring>

namespace jx::inject {
namespace {

Address held_in(unsigned number) {
  return Address{1} << (2 * number);
}

GeneralRegisters numbered_registers() {
  GeneralRegisters registers = {};
  for (unsigned i = 0; i < registers.size(); ++i) registers.at(i) = held_in(i);
  return registers;
}

TEST(MemoryOperands, OnX86) {
  const std::vector<std::pair<InstructionBytes, MemoryOperands>> cases = {
      {{0x8b, 0x07}, {held_in(7)}},                               // mov (%rdi), %eax
      {{0x41, 0x81, 0x3c, 0x88}, {held_in(8) + 4 * held_in(1)}},  // cmpl $n, (%r8,%rcx,4)
      {{0xf3, 0x42, 0x0f, 0x10, 0x04, 0x20}, {1 + held_in(12)}},  // movss (%rax,%r12), %xmm0
      {{0xc5, 0xfe, 0x6f, 0x46, 0x20}, {held_in(6)}},             // vmovdqu 32(%rsi), %ymm0
      {{0xc4, 0xc1, 0x7e, 0x6f, 0x01}, {held_in(9)}},             // vmovdqu (%r9), %ymm0
      {{0x62, 0xe1, 0xfe, 0x48, 0x6f, 0x06}, {held_in(6)}},       // vmovdqu64 (%rsi), %zmm16
      {{0xf3, 0xa4}, {held_in(6), held_in(7)}},                   // rep movsb
      {{0x48, 0x01, 0xd8}, {}},                                   // add %rbx, %rax
      {{0x8b, 0x05}, {}}};                                        // mov n(%rip), %eax
  for (const auto& one : cases)
    EXPECT_EQ(x86_operands(one.first, numbered_registers()), one.second);
}

TEST(MemoryOperands, OnAArch64) {
  const std::vector<std::pair<std::uint32_t, Address>> cases = {
      {0xb9400461, held_in(3)},               // ldr w1, [x3, #4]
      {0xb8627861, held_in(3)},               // ldr w1, [x3, x2, lsl #2]
      {0x38626861, held_in(3) + held_in(2)},  // ldrb w1, [x3, x2]
      {0xad400420, held_in(1)},               // ldp q0, q1, [x1]
      {0xd50b7423, held_in(3)},               // dc zva, x3
      {0x8b020020, 0}};                       // add x0, x1, x2
  for (const auto& one : cases) {
    InstructionBytes bytes = {};
    std::memcpy(bytes.data(), &one.first, sizeof one.first);
    EXPECT_EQ(aarch64_operands(bytes, numbered_registers())[0], one.second);
  }
}

}  // namespace
}  // namespace jx::inject
