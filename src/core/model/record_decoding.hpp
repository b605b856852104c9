#pragma once

#include <optional>
#include <string_view>

#include "base/error.hpp"
#include "core/model/record_encoding.hpp"

namespace jx {

inline void require_sound(bool holds, const char* what) {
  if (!holds) throw InputError(std::string("the recording is damaged: ") + what);
}

/// Takes a number off the front of `bytes`. Returns nothing if the bytes end first.
inline std::optional<std::uint64_t> take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    require_sound(i < 10, "a number is too long");
    const auto byte = static_cast<unsigned char>(bytes[i]);
    value |= std::uint64_t{byte & 0x7fU} << (7 * i);
    if (byte >= 0x80) continue;
    bytes.remove_prefix(i + 1);
    return value;
  }
  return std::nullopt;
}

/// One record, still encoded. Decoding throws InputError for a damaged one.
class RawRecord {
 public:
  /// Takes a record off the front of `bytes`. Returns nothing if the bytes end first.
  static std::optional<RawRecord> take(std::string_view& bytes) {
    constexpr std::uint64_t kLongestRecord = 1U << 24U;
    std::string_view rest = bytes.substr(std::min<std::size_t>(1, bytes.size()));
    const auto length = take_varint(rest);
    require_sound(length.value_or(0) <= kLongestRecord, "a record is too long");
    if (!length || *length > rest.size()) return std::nullopt;
    const RawRecord record(bytes.substr(0, bytes.size() - rest.size() + *length),
                           rest.substr(0, *length));
    bytes = rest.substr(*length);
    return record;
  }

  Tag tag() const { return static_cast<Tag>(whole_[0]); }
  std::string_view bytes() const { return whole_; }

  template <class Fields>
  Fields as() const {
    Fields record;
    std::string_view rest = fields_;
    Fields::fields(record,
                   [&](auto&... field) { ((rest.empty() ? void() : get(rest, field)), ...); });
    return record;
  }

  /// Calls `visit` with each row of a batch.
  template <class Row, class Visit>
  void for_each_row(Visit visit) const {
    const auto batch = as<Batch>();
    require_sound(batch.rows <= Batch::kMostRows && !batch.columns.empty(), "a batch is absurd");
    std::vector<std::pair<std::string_view, std::uint64_t>> columns;
    for (const Text& column : batch.columns) columns.emplace_back(column.text, 0);
    for (std::uint64_t left = batch.rows; left > 0; --left) {
      auto column = columns.begin();
      const auto read = [&](auto& field) {
        if (column == columns.end()) return;
        std::uint64_t step = 0;
        get(column->first, step);
        narrow(column++->second += step >> 1U ^ (0 - (step & 1U)), field);
      };
      Row row;
      Row::fields(row, [&](auto&... field) { (read(field), ...); });
      visit(row);
    }
  }

 private:
  RawRecord(std::string_view whole, std::string_view fields) : whole_(whole), fields_(fields) {}

  template <class Number>
  static void narrow(std::uint64_t value, Number& number) {
    number = static_cast<Number>(value);
    require_sound(static_cast<std::uint64_t>(number) == value, "a number is out of range");
  }

  template <class Number>
  static void get(std::string_view& bytes, Number& number) {
    const auto value = take_varint(bytes);
    require_sound(value.has_value(), "a record lacks a field");
    narrow(*value, number);
  }

  static void get(std::string_view& bytes, std::string& text) {
    const std::size_t length = take_length(bytes);
    text = bytes.substr(0, length);
    bytes.remove_prefix(length);
  }

  template <class Item>
  static void get(std::string_view& bytes, std::vector<Item>& items) {
    for (std::size_t left = take_length(bytes); left > 0; --left) {
      Item::fields(items.emplace_back(), [&](auto&... field) { (get(bytes, field), ...); });
    }
  }

  static std::size_t take_length(std::string_view& bytes) {
    std::size_t length = 0;
    get(bytes, length);
    require_sound(length <= bytes.size(), "a length runs past its record");
    return length;
  }

  std::string_view whole_;
  std::string_view fields_;
};

/// Finds the records in bytes that arrive in pieces.
class RecordSplitter {
 public:
  /// Calls `visit` with each record that `piece` completes.
  template <class Visit>
  void add(std::string_view piece, Visit visit) {
    unread_ += piece;
    std::string_view rest = unread_;
    while (const auto record = RawRecord::take(rest)) visit(*record);
    unread_.erase(0, unread_.size() - rest.size());
  }

 private:
  std::string unread_;
};

}  // namespace jx
