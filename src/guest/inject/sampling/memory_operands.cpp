#include "guest/inject/sampling/memory_operands.hpp"

#include <cstring>
#include <string_view>

namespace jx::inject {
namespace {

/// What comes before an x86-64 instruction's ModRM byte.
struct X86Opcode {
  std::size_t end = 0;
  unsigned high_bits = 0;  ///< As in a REX prefix, 1 adds eight to the base and 2 to the index.
  unsigned one_byte = 0;   ///< The opcode, if it has only one byte.
};

X86Opcode x86_opcode_in(const InstructionBytes& bytes) {
  constexpr std::string_view kPrefixes = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
  constexpr std::size_t kMostPrefixes = 4;
  std::size_t i = 0;
  while (i < kMostPrefixes && kPrefixes.find(static_cast<char>(bytes[i])) != std::string_view::npos)
    ++i;
  const unsigned rex = (bytes[i] & 0xf0U) == 0x40 ? bytes[i++] : 0U;
  const unsigned next = bytes[i + 1];
  switch (bytes[i]) {
    case 0x0f:
      return {i + (next == 0x38 || next == 0x3a ? 3 : 2), rex};
    case 0xc5:
      return {i + 3, 0};  // VEX in two bytes
    case 0xc4:
      return {i + 4, ~next >> 5U};  // VEX in three
    case 0x62:
      return {i + 5, ~next >> 5U};  // EVEX
    default:
      return {i + 1, rex, bytes[i]};
  }
}

}  // namespace

MemoryOperands x86_operands(const InstructionBytes& bytes, const GeneralRegisters& registers) {
  constexpr std::size_t kRsi = 6;
  constexpr std::size_t kRdi = 7;
  const X86Opcode opcode = x86_opcode_in(bytes);
  if ((opcode.one_byte & 0xfcU) == 0xa4) return {registers[kRsi], registers[kRdi]};  // movs, cmps
  if ((opcode.one_byte & 0xfeU) == 0xaa) return {registers[kRdi]};                   // stos
  const unsigned modrm = bytes[opcode.end];
  const unsigned sib = bytes[opcode.end + 1];
  const unsigned mode = modrm >> 6U;
  if (mode == 3) return {};
  const bool has_sib = (modrm & 7U) == 4;
  const unsigned base = (has_sib ? sib : modrm) & 7U;
  const unsigned index = (sib >> 3U & 7U) | (opcode.high_bits & 2U) << 2U;
  const Address start =
      mode == 0 && base == 5 ? 0 : registers[base | (opcode.high_bits & 1U) << 3U];
  return {start + (has_sib && index != 4 ? registers[index] << (sib >> 6U) : 0)};
}

MemoryOperands aarch64_operands(const InstructionBytes& bytes, const GeneralRegisters& registers) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes.data(), sizeof word);
  if ((word & 0xffffffe0U) == 0xd50b7420U) return {registers[word & 31U]};  // dc zva
  if ((word & 0x0a000000U) != 0x08000000U) return {};
  const Address base = registers[word >> 5U & 31U];
  // An index that is neither scaled nor extended may be the pointer, and the base its offset.
  const bool adds_register = (word & 0x3b20fc00U) == 0x38206800U;
  return {base + (adds_register ? registers[word >> 16U & 31U] : 0)};
}

}  // namespace jx::inject
