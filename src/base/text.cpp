#include "base/text.hpp"

#include <endian.h>

#include <algorithm>
#include <cctype>
#include <locale>

#include "base/error.hpp"
#include "base/format.hpp"

namespace jx {
namespace {

template <class Unit>
const auto& utf8_converter() {
  static const auto& converter =
      std::use_facet<std::codecvt<Unit, char, std::mbstate_t>>(std::locale::classic());
  return converter;
}

bool is_continuation(char c) {
  return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U;
}

bool steers_terminal(unsigned value) {
  return value < 0x20 || (value >= 0x7f && value < 0xa0) || (value >= 0x2028 && value <= 0x202e) ||
         (value >= 0x2066 && value <= 0x2069) || (value >= 0xd800 && value < 0xe000) ||
         value == 0xfffe || value == 0xffff;
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0) throw InputError("UTF-16 text ends in the middle of a character");
  std::u16string units(bytes.size() / 2, 0);
  bytes.copy(reinterpret_cast<char*>(units.data()), bytes.size());
  for (char16_t& unit : units) unit = big_endian ? be16toh(unit) : le16toh(unit);
  std::string text(3 * units.size(), 0);
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char* written = nullptr;
  const auto result =
      utf8_converter<char16_t>().out(state, units.data(), units.data() + units.size(), read,
                                     text.data(), text.data() + text.size(), written);
  if (result == std::codecvt_base::error) throw InputError("UTF-16 text holds half a character");
  return {text.data(), written};
}

bool is_unit(std::string_view word) {
  const std::string_view bare = word.substr(0, word.find_first_of(",.;:)"));
  return bare == "us" || bare == "ms" || bare == "s" || bare == "MiB" || bare == "KiB";
}

}  // namespace

std::string lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return out;
}

std::string capitalised(std::string text) {
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string trim(std::string_view text) {
  const std::string_view blank(" \t\r\n\0", 5);
  const std::size_t first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(blank) - first + 1));
}

bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0;;) {
    const std::size_t end = text.find(separator, start);
    parts.emplace_back(text.substr(start, end - start));
    if (end == std::string_view::npos) return parts;
    start = end + 1;
  }
}

std::string join_prose(const std::vector<std::string>& parts, std::string_view last) {
  if (parts.size() < 2) return join(parts, "");
  return strf("{} {} {}", join({parts.begin(), parts.end() - 1}, ", "), last, parts.back());
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return strf("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    std::mbstate_t state{};
    const char* read = nullptr;
    char32_t point = 0;
    char32_t* written = nullptr;
    utf8_converter<char32_t>().in(state, text.data(), text.data() + text.size(), read, &point,
                                  &point + 1, written);
    const auto length = static_cast<std::size_t>(read - text.data());
    if (length == 0) {
      out += strf("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else if (steers_terminal(point)) {
      out += strf(point < 0x80 ? "\\x{:02x}" : "\\u{:04x}", unsigned{point});
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::size_t columns(std::string_view text) {
  return text.size() -
         static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_continuation));
}

std::string tail_of(const std::string& text, std::size_t most) {
  if (columns(text) <= most) return text;
  std::size_t start = text.size();
  for (std::size_t kept = 3; kept < most;) kept += is_continuation(text[--start]) ? 0 : 1;
  return "..." + text.substr(start);
}

std::string head_of(const std::string& text, std::size_t most) {
  if (columns(text) <= most) return text;
  std::size_t end = 0;
  for (std::size_t kept = 3; kept < most;) kept += is_continuation(text[++end]) ? 0 : 1;
  return text.substr(0, end) + "...";
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  std::vector<std::string> words;
  for (const std::string& word : split(text, ' ')) {
    if (word.empty()) continue;
    const bool follows_number =
        !words.empty() && std::isdigit(static_cast<unsigned char>(words.back().back())) != 0;
    if (follows_number && is_unit(word)) {
      words.back() += " " + word;
    } else {
      words.push_back(word);
    }
  }
  std::vector<std::string> lines;
  for (const std::string& word : words) {
    if (lines.empty() || columns(lines.back()) + 1 + columns(word) > width) {
      lines.push_back(word);
    } else {
      lines.back() += " " + word;
    }
  }
  return lines;
}

std::uint64_t unsigned_at(std::string_view bytes, std::size_t at, std::size_t length,
                          bool big_endian) {
  std::uint64_t value = 0;
  bytes.copy(reinterpret_cast<char*>(&value), length, std::min(at, bytes.size()));
  return big_endian ? be64toh(value) >> (64 - 8 * length) : le64toh(value);
}

std::string to_utf8(std::string_view bytes) {
  if (starts_with(bytes, "\xef\xbb\xbf")) return std::string(bytes.substr(3));
  if (starts_with(bytes, "\xff\xfe")) return from_utf16(bytes.substr(2), false);
  if (starts_with(bytes, "\xfe\xff")) return from_utf16(bytes.substr(2), true);
  // Our text formats open with an ASCII character, which gives away UTF-16 that has no mark.
  if (bytes.size() >= 2 && bytes.size() % 2 == 0 && (bytes[0] == 0) != (bytes[1] == 0)) {
    return from_utf16(bytes, bytes[0] == 0);
  }
  return std::string(bytes);
}

}  // namespace jx
