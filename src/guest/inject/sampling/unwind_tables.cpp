#include "guest/inject/sampling/unwind_tables.hpp"

namespace jx::inject {
namespace {

/// The address of the last FDE that starts at or before the instruction, or 0.
Address search_index(Address instruction, Address index, LiveMemory& memory) {
  // This is version 1 with a sorted table of 4-byte offsets, which is what every linker writes.
  constexpr std::uint32_t kUsualHeader = 0x3b031b01;
  if (index == 0 || memory.at<std::uint32_t>(index) != kUsualHeader) return 0;
  const auto cell = [&](Address row, Address column) {
    return index + static_cast<Address>(memory.at<std::int32_t>(index + 12 + 8 * row + 4 * column));
  };
  Address low = 0;
  for (Address high = memory.at<std::uint32_t>(index + 8); low < high;) {
    const Address middle = (low + high) / 2;
    if (cell(middle, 0) <= instruction) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low > 0 ? cell(low - 1, 1) : 0;
}

DwarfReader record_at(Address address, LiveMemory& memory) {
  constexpr std::uint32_t kLongestRecord = 1U << 16U;
  const auto bytes = std::min(memory.at<std::uint32_t>(address), kLongestRecord);
  return {memory, AddressRange::of(address + sizeof bytes, bytes)};
}

std::string take_augmentation(DwarfReader& common) {
  std::string letters;
  while (const char letter = common.take<char>()) letters += letter;
  return letters;
}

/// The encoding of the FDE's pointers, from among the data that the CIE's letters announce.
unsigned pointer_encoding(const std::string& letters, DwarfReader data) {
  for (const char letter : letters) {
    if (letter == 'R') return data.take<std::uint8_t>();
    if (letter == 'L') data.take<std::uint8_t>();
    if (letter == 'P') data.take_pointer(data.take<std::uint8_t>());
  }
  return 0;
}

}  // namespace

std::optional<UnwindEntry> find_unwind_entry(Address instruction, Address unwind_index,
                                             LiveMemory& memory) {
  const Address address = search_index(instruction, unwind_index, memory);
  if (address == 0) return std::nullopt;
  DwarfReader own = record_at(address, memory);
  DwarfReader common = record_at(address + 4 - own.take<std::uint32_t>(), memory);
  if (common.take<std::uint32_t>() != 0) return std::nullopt;
  const unsigned version = common.take<std::uint8_t>();
  const std::string letters = take_augmentation(common);
  const std::uint64_t code_step = common.take_unsigned();
  const std::int64_t data_step = common.take_signed();
  const std::uint64_t return_register =
      version == 1 ? common.take<std::uint8_t>() : common.take_unsigned();
  const bool has_data = letters[0] == 'z';
  const unsigned encoding =
      has_data ? pointer_encoding(letters, common.take_part(common.take_unsigned())) : 0;
  const Address function = own.take_pointer(encoding);
  const Address bytes = own.take_pointer(encoding & 0x0fU);
  if (has_data) own.take_part(own.take_unsigned());
  if (own.has_failed() || common.has_failed() || instruction - function >= bytes)
    return std::nullopt;
  return UnwindEntry{function, code_step, data_step, return_register, common, own};
}

}  // namespace jx::inject
