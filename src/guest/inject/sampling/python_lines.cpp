#include "guest/inject/sampling/python_lines.hpp"

#include <cstdint>

namespace jx::inject {
namespace {

unsigned byte_in(std::string_view table, std::size_t place) {
  return place < table.size() ? static_cast<unsigned char>(table[place]) : 0U;
}

long signed_byte_in(std::string_view table, std::size_t place) {
  return static_cast<long>(byte_in(table, place) ^ 0x80U) - 0x80;
}

/// Up to 3.9, each pair says how much later the next line starts, and how much greater it is.
long lines_by_starts(std::string_view table, long offset) {
  long lines = 0;
  for (std::size_t i = 0; i < table.size() && (offset -= byte_in(table, i)) >= 0; i += 2)
    lines += signed_byte_in(table, i + 1);
  return lines;
}

/// In 3.10, each pair gives the length of some code, and how much greater its line is.
long lines_by_lengths(std::string_view table, long offset) {
  constexpr long kNoLine = -128;
  long lines = 0;
  for (std::size_t i = 0; i < table.size() && offset >= 0; i += 2) {
    if (const long step = signed_byte_in(table, i + 1); step != kNoLine) lines += step;
    offset -= byte_in(table, i);
  }
  return lines;
}

/// The number has six bits in each byte, and its sign in the lowest.
long signed_number_in(std::string_view table, std::size_t place) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 36; shift += 6) {
    const unsigned byte = byte_in(table, place++);
    value |= std::uint64_t{byte & 63U} << shift;
    if ((byte & 64U) == 0) break;
  }
  const auto size = static_cast<long>(value >> 1U);
  return (value & 1U) != 0 ? -size : size;
}

/// From 3.11, an entry starts at each byte whose top bit is set, which has its form and its length.
long lines_by_locations(std::string_view table, long offset) {
  long lines = 0;
  for (std::size_t i = 0; i < table.size() && offset >= 0; ++i) {
    const unsigned head = byte_in(table, i);
    if (head < 0x80) continue;
    const unsigned form = head >> 3U & 15U;
    if (form == 11 || form == 12) lines += form - 10;
    if (form == 13 || form == 14) lines += signed_number_in(table, i + 1);
    offset -= 2L * ((head & 7U) + 1);
  }
  return lines;
}

}  // namespace

int line_in_table(int minor, std::string_view table, int first_line, long offset) {
  if (minor <= 9) return static_cast<int>(first_line + lines_by_starts(table, offset));
  if (minor == 10) return static_cast<int>(first_line + lines_by_lengths(table, offset));
  return static_cast<int>(first_line + lines_by_locations(table, offset));
}

}  // namespace jx::inject
