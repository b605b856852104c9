#include "base/text.hpp"

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/utf8.hpp"

namespace jx {
namespace {

unsigned byte_at(std::string_view text, std::size_t at) {
  return static_cast<unsigned char>(text[at]);
}

bool is_continuation(char c) {
  return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U;
}

struct CodePoint {
  unsigned value = 0;
  std::size_t length = 0;  ///< 0 where the bytes are not UTF-8.
};

CodePoint decode_utf8(std::string_view text) {
  const unsigned lead = byte_at(text, 0);
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xc2 || lead > 0xf4) return {};
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (text.size() < length) return {};
  unsigned value = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if (!is_continuation(text[i])) return {};
    value = value << 6U | (byte_at(text, i) & 0x3fU);
  }
  const bool overlong = (length == 3 && value < 0x800) || (length == 4 && value < 0x10000);
  if (overlong || value > 0x10ffff || (value >= 0xd800 && value < 0xe000)) return {};
  return {value, length};
}

bool steers_terminal(unsigned value) {
  return value < 0x20 || (value >= 0x7f && value < 0xa0) || (value >= 0x2028 && value <= 0x202e) ||
         (value >= 0x2066 && value <= 0x2069) || value == 0xfffe || value == 0xffff;
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0) throw InputError("UTF-16 text ends in the middle of a character");
  const auto unit = [&](std::size_t at) {
    return byte_at(bytes, big_endian ? at : at + 1) << 8U |
           byte_at(bytes, big_endian ? at + 1 : at);
  };
  std::string out;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    unsigned value = unit(at);
    if (value >> 10U == 0x36 && at + 2 < bytes.size() && unit(at + 2) >> 10U == 0x37) {
      at += 2;
      value = 0x10000 + ((value & 0x3ffU) << 10U | (unit(at) & 0x3ffU));
    }
    append_utf8(out, value);
  }
  return out;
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

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string out;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) out += separator;
    out += parts[i];
  }
  return out;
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
    const CodePoint point = decode_utf8(text);
    if (point.length == 0) {
      out += strf("\\x{:02x}", byte_at(text, 0));
    } else if (steers_terminal(point.value)) {
      out += strf(point.value < 0x80 ? "\\x{:02x}" : "\\u{:04x}", point.value);
    } else {
      out += text.substr(0, point.length);
    }
    text.remove_prefix(std::max<std::size_t>(point.length, 1));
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
