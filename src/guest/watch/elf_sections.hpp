#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

namespace jx {

// These take any bytes, and read only what adds up.

inline std::string_view part_of(std::string_view bytes, std::uint64_t offset,
                                std::uint64_t length) {
  return offset <= bytes.size() ? bytes.substr(offset, length) : std::string_view();
}

template <class Struct>
std::optional<Struct> struct_at(std::string_view bytes, std::uint64_t offset) {
  const std::string_view part = part_of(bytes, offset, sizeof(Struct));
  if (part.size() < sizeof(Struct)) return std::nullopt;
  Struct value;
  std::memcpy(&value, part.data(), sizeof value);
  return value;
}

struct ElfSection {
  std::string_view name;
  std::string_view bytes;
};

/// None unless the file is a 64-bit ELF one.
std::vector<ElfSection> sections_of(std::string_view file);

}  // namespace jx
