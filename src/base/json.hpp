#pragma once

#include <nlohmann/json_fwd.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.hpp"
#include "base/names.hpp"

namespace jx {

constexpr std::size_t kMaxJsonBytes = std::size_t{256} << 20U;
constexpr int kMaxJsonDepth = 64;
constexpr std::size_t kMaxJsonValues = 32000000;

/// A real number that may be negative, such as a change.
struct Signed {
  double value = 0;
};

/// A plain value somewhere in a document.
struct JsonLeaf {
  std::string path;  ///< "size.width"
  std::string text;  ///< Strings have no quotes, and null is empty.
  bool is_number = false;
};

/// A place in a JSON document that is being either read or written.
///
/// A type describes its keys once, in `void map_json(Json&, Type&)`, and that one function both
/// reads and writes it. Errors name the place: "results[2].runs: expected a list".
/// Only json.cpp compiles the JSON library, which keeps a build on a small board short.
class Json {
 public:
  /// Accepts a byte-order mark, UTF-16, CRLF and comments. Throws InputError.
  static Json parse(std::string_view bytes);
  static Json for_writing();

  bool reading() const { return reading_; }

  /// The same document, to be read as it now stands.
  Json for_reading() const { return {node_, path_, true}; }

  /// Indented, with each list of plain values on one line.
  std::string dump() const;
  std::string dump_line() const;

  [[noreturn]] void fail(const std::string& cause) const;
  const std::string& path() const { return path_; }

  /// When reading, the key must be there.
  template <class T>
  void field(const std::string& key, T& value) {
    Json child = member(key);
    map_json(child, value);
  }

  /// Null and a missing key both mean "unknown".
  template <class T>
  void field(const std::string& key, std::optional<T>& value) {
    if (reading_) value.reset();
    if (reading_ && has(key)) value.emplace();
    if (value) {
      field(key, *value);
    } else if (!reading_) {
      member(key);
    }
  }

  /// When reading, a missing key leaves `value` as it is.
  template <class T>
  void field_or_default(const std::string& key, T& value) {
    if (!reading_ || has(key)) field(key, value);
  }

  /// A number that, when read, must be in [low, high].
  template <class T>
  void field(const std::string& key, T& value, double low, double high) {
    field(key, value);
    if (reading_) member(key).require_range(low, high);
  }

  /// A string that need not be UTF-8, such as a path on its way to a worker.
  void bytes_field(const std::string& key, std::string& bytes);

  template <class T>
  T as() const {
    T value{};
    Json self = *this;
    map_json(self, value);
    return value;
  }

  /// Whether this object has the key, with a value other than null.
  bool has(const std::string& key) const;
  bool is_object() const;
  bool is_string() const;
  bool is_list() const;
  std::vector<std::string> keys() const;

  /// Every value in this object and the objects inside it, in order. A list of plain values is one
  /// leaf, joined by commas; any other list is left out.
  std::vector<JsonLeaf> leaves() const;

  /// Is given a string's keys with no indices, as ".results.text". No answer makes the value null.
  using TextChange =
      std::function<std::optional<std::string>(const std::string& path, const std::string& text)>;

  /// A copy for writing, in which every string has been through `change`.
  Json with_texts_changed(const TextChange& change) const;

  /// When writing, adds the key. That invalidates every Json made for an earlier key's value.
  Json member(const std::string& key) const;

  /// When writing, makes this a list of `size` nulls. Returns the list's length.
  std::size_t list(std::size_t size = 0) const;
  Json element(std::size_t index) const;

  friend void map_json(Json& json, bool& value);
  friend void map_json(Json& json, std::string& value);
  /// A double is a time, a rate or a share, so a negative value is refused.
  friend void map_json(Json& json, double& value);
  friend void map_json(Json& json, Signed& number);
  /// Reads 5.0 as 5.
  friend void map_json(Json& json, std::int64_t& value);
  friend void map_json(Json& json, std::vector<double>& values);

 private:
  Json(std::shared_ptr<nlohmann::ordered_json> node, std::string path, bool reading)
      : node_(std::move(node)), path_(std::move(path)), reading_(reading) {}

  void expect(bool holds, const char* what) const;
  void require_range(double low, double high) const;

  std::shared_ptr<nlohmann::ordered_json> node_;  // shares ownership of the whole document
  std::string path_;
  bool reading_;
};

void map_json(Json& json, int& value);
void map_json(Json& json, std::uint64_t& value);

template <class Enum, std::enable_if_t<std::is_enum<Enum>::value, int> = 0>
void map_json(Json& json, Enum& value) {
  std::string name = json.reading() ? "" : name_of(value);
  map_json(json, name);
  value = naming(json.path(), [&] { return parse_enum<Enum>(name); });
}

template <class T>
void map_json(Json& json, std::vector<T>& values) {
  const std::size_t size = json.list(values.size());
  // The vector grows as it is read, so a million zeros are refused before they cost a million rows.
  values.resize(std::min(size, values.size()));
  for (std::size_t i = 0; i < size; ++i) {
    if (i == values.size()) values.emplace_back();
    Json child = json.element(i);
    map_json(child, values[i]);
  }
}

/// The document that describes `value`.
template <class T>
Json to_json(T value) {
  Json json = Json::for_writing();
  map_json(json, value);
  return json;
}

}  // namespace jx
