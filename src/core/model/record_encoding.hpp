#pragma once

#include <type_traits>

#include "core/model/recording.hpp"

namespace jx {

// A record is a tag, the length of its fields, and the fields. Every number is an unsigned LEB128,
// and text and lists start with their length. A reader skips tags and trailing fields that it does
// not know. This is all in a header, since the injected library links nothing of ours.

enum class Tag : std::uint8_t {
  Setup = 1,
  Run,
  Note,
  Name,
  Site,
  Call,
  Work,
  Finish,
  Sighting,
  Count
};

namespace encoding {

template <class Number,
          std::enable_if_t<std::is_integral<Number>::value || std::is_enum<Number>::value, int> = 0>
void put(std::string& out, Number number) {
  auto rest = static_cast<std::uint64_t>(number);
  for (; rest >= 0x80; rest >>= 7U) out += static_cast<char>(rest | 0x80U);
  out += static_cast<char>(rest);
}

inline void put(std::string& out, const std::string& text) {
  put(out, text.size());
  out += text;
}

template <class Item>
void put(std::string& out, const std::vector<Item>& items) {
  put(out, items.size());
  for (const Item& item : items) {
    Item::fields(item, [&](const auto&... field) { (put(out, field), ...); });
  }
}

}  // namespace encoding

template <class Fields>
void append_record(std::string& out, Tag tag, const Fields& record) {
  out += static_cast<char>(tag);
  const std::size_t length_at = out.size();
  out += '\0';
  Fields::fields(record, [&](const auto&... field) { (encoding::put(out, field), ...); });
  std::string length;
  encoding::put(length, out.size() - length_at - 1);
  out[length_at] = length[0];
  if (length.size() > 1) out.insert(length_at + 1, length, 1, std::string::npos);
}

}  // namespace jx
