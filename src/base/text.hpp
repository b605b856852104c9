#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jx {

std::string lower(std::string_view text);
std::string capitalised(std::string text);
std::string trim(std::string_view text);
bool starts_with(std::string_view text, std::string_view prefix);
bool ends_with(std::string_view text, std::string_view suffix);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// "a", "a and b", "a, b and c".
std::string join_prose(const std::vector<std::string>& parts, std::string_view last = "and");

/// "1 run", "1,200 masks".
std::string count_of(std::uint64_t count, std::string_view noun);

/// Replaces whatever could steer a terminal (control codes, bidirectional overrides, bytes that
/// are not UTF-8), and what XML forbids, by a visible escape.
std::string printable(std::string_view text);

/// At most `most` code points, with "..." for what was cut. It keeps the end, which for a path is
/// the part that tells.
std::string tail_of(const std::string& text, std::size_t most);

/// The same, but it keeps the start.
std::string head_of(const std::string& text, std::size_t most);

/// Code points, which is the width on a terminal of everything that we write ourselves.
std::size_t columns(std::string_view text);

/// Breaks at spaces, but not between a number and its unit. A longer word gets a line to itself.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

/// The integer of `length` bytes at `at` in a binary file. Bytes past the end read as 0.
std::uint64_t unsigned_at(std::string_view bytes, std::size_t at, std::size_t length,
                          bool big_endian);

/// Text as editors and shells save it, as UTF-8: drops a byte-order mark and converts UTF-16.
std::string to_utf8(std::string_view bytes);

}  // namespace jx
