#pragma once

#include <type_traits>

#include "core/model/recording.hpp"
#include "core/model/thread_sample.hpp"

namespace jx {

// A record is a tag, the length of its fields, and the fields. Every number is an unsigned LEB128,
// and text and lists start with their length. A reader skips the tags and trailing fields that it
// does not know, and takes a missing trailing field for 0 or empty.

enum class Tag : std::uint8_t {
  Setup = 1,  ///< Text: a report with no results, as JSON. A later one replaces the earlier.
  Run,        ///< RecordedRun: a new run starts.
  Note,
  Name,
  Site,
  Call,  ///< Version 1 has each call and each piece of work in a record of its own.
  Work,
  Finish,  ///< The recording is whole.
  Sighting,
  Count,
  RunEnd,   ///< RecordedRun again, now that the program has ended.
  Calls,    ///< Batch
  Works,    ///< Batch
  Samples,  ///< Batch of ThreadSample
  Ranges,   ///< Batch of NamedRange
};

/// Many calls, or many pieces of work, with a column for each field. A column holds each value's
/// difference from the one before, in zigzag form, so a loop's columns compress to very little.
struct Batch {
  static constexpr std::size_t kMostRows = 32768;

  std::uint64_t rows = 0;
  std::vector<Text> columns = {};

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.rows, r.columns);
  }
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
std::string encode_record(Tag tag, const Fields& record) {
  std::string fields;
  Fields::fields(record, [&](const auto&... field) { (encoding::put(fields, field), ...); });
  std::string out(1, static_cast<char>(tag));
  encoding::put(out, fields);
  return out;
}

/// `rows` has at most Batch::kMostRows.
template <class Row>
Batch batch_of(const std::vector<Row>& rows) {
  Batch batch{rows.size()};
  std::vector<std::uint64_t> last;
  for (const Row& row : rows) {
    Row::fields(row, [&](const auto&... field) {
      batch.columns.resize(sizeof...(field));
      last.resize(sizeof...(field));
      std::size_t column = 0;
      for (const std::uint64_t value : {static_cast<std::uint64_t>(field)...}) {
        const std::uint64_t step = value - last[column];
        last[column] = value;
        encoding::put(batch.columns[column++].text, step << 1U ^ (0 - (step >> 63U)));
      }
    });
  }
  return batch;
}

}  // namespace jx
