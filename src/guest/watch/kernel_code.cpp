// From Volta on, an instruction has 128 bits. NVIDIA does not document them; these fields were read
// from `nvdisasm -hex`, and tests/guest/guard/kernel_code_test.cpp holds them against the compiler.

#include "guest/watch/kernel_code.hpp"

#include <elf.h>

#include <algorithm>

namespace jx {
namespace {

struct Instruction {
  std::uint64_t low;
  std::uint64_t high;

  std::uint64_t opcode() const { return low & 0xfffU; }
  /// The opcode without the three bits that say where its operands are.
  bool is_any_of(std::initializer_list<std::uint64_t> operations) const {
    return std::count(operations.begin(), operations.end(), low & 0x1ffU) > 0;
  }
  bool is_predicated() const { return (low >> 12U & 0xfU) != 7; }

  /// ATOM, ATOMG and RED in their several forms.
  bool is_atomic() const {
    return is_any_of({0x18a, 0x18b, 0x18e, 0x1a2, 0x1a3, 0x1a6, 0x1a8, 0x1a9});
  }
  bool calls_elsewhere() const { return is_any_of({0x143}); }
  /// SEL, USEL, a store to the stack, or an LDC with an index.
  bool chooses() const {
    return is_any_of({0x007, 0x087, 0x187}) || (opcode() == 0xb82 && (low >> 24U & 0xffU) != 0xff);
  }

  /// An LD or LDG that is STRONG.
  bool polls(unsigned architecture) const {
    return is_any_of({0x180, 0x181}) &&
           (architecture < 80 ? (high >> 15U & 3U) >= 2 : (high >> 13U & 0xfU) >= 5);
  }

  /// The offsets that it reads in constant bank 0, which has the parameters.
  std::pair<std::uint64_t, std::uint64_t> constants() const {
    const std::uint64_t form = opcode() >> 9U;
    if ((form != 3 && form != 5) || (low >> 54U & 0x1fU) != 0) return {};
    const bool is_ldcu = opcode() == 0x7ac;
    const std::uint64_t offset = low >> (is_ldcu ? 37U : 38U) & 0xffffU;
    return {offset, offset + (is_ldcu && (high >> 9U & 7U) == 6 ? 16 : 4)};
  }
};

void note_loads(const Instruction& instruction, const CubinParameters& parameters,
                KernelCode& code) {
  const auto read = instruction.constants();
  for (std::uint64_t offset = read.first; offset < read.second; offset += 8) {
    for (std::uint32_t i = 0; i < parameters.sizes.size(); ++i) {
      const std::uint64_t inside = offset - parameters.offsets[i];
      if (inside >= parameters.sizes[i]) continue;
      code.loaded.emplace(i, static_cast<std::uint32_t>(inside));
      code.chooses = code.chooses || instruction.is_predicated();
    }
  }
}

struct FatHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t own_bytes;
  std::uint64_t content_bytes;
};

struct FatEntry {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t own_bytes;
  std::uint64_t content_bytes;
};

}  // namespace

std::optional<KernelCode> read_kernel_code(const CubinFunction& function) {
  if (!can_read_code_for(function.architecture) || !function.parameters || function.code.empty()) {
    return std::nullopt;
  }
  KernelCode code;
  for (std::size_t at = 0; const auto next = struct_at<Instruction>(function.code, at);
       at += sizeof(Instruction)) {
    if (next->calls_elsewhere()) return std::nullopt;
    code.has_atomics = code.has_atomics || next->is_atomic();
    code.polls = code.polls || next->polls(function.architecture);
    code.chooses = code.chooses || next->chooses();
    note_loads(*next, *function.parameters, code);
  }
  return code;
}

std::vector<std::string_view> cubins_in(std::string_view fat_binaries) {
  constexpr std::uint32_t kMagic = 0xba55ed50;
  std::vector<std::string_view> cubins;
  for (std::string_view rest = fat_binaries; const auto header = struct_at<FatHeader>(rest, 0);) {
    // The linker may pad between two of them.
    if (header->magic != kMagic || header->own_bytes < sizeof(FatHeader)) {
      rest.remove_prefix(alignof(FatHeader));
      continue;
    }
    std::string_view entries = part_of(rest, header->own_bytes, header->content_bytes);
    rest = part_of(rest, header->own_bytes + entries.size(), rest.size());
    while (const auto entry = struct_at<FatEntry>(entries, 0)) {
      if (entry->own_bytes < sizeof(FatEntry)) break;
      const std::string_view content = part_of(entries, entry->own_bytes, entry->content_bytes);
      if (content.substr(0, SELFMAG) == ELFMAG) cubins.push_back(content);
      entries = part_of(entries, entry->own_bytes + content.size(), entries.size());
    }
  }
  return cubins;
}

}  // namespace jx
