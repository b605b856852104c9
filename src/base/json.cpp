#include "base/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace jx {
namespace {

using Node = nlohmann::ordered_json;

constexpr double kLargestExactInteger = 9007199254740992.0;
constexpr double kLargestReal = 1e18;   // Sums and squares of such numbers stay finite.
constexpr std::size_t kMaxKeys = 4096;  // an ordered object finds a key by linear search

/// A first pass that builds nothing, so that a broken or absurd file is refused quickly.
class LimitChecker : public nlohmann::json_sax<Node> {
 public:
  explicit LimitChecker(std::string_view text) : text_(text) {}

  bool null() override { return count(); }
  bool boolean(bool /*value*/) override { return count(); }
  bool number_integer(number_integer_t /*value*/) override { return count(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return count(); }
  bool string(string_t& /*value*/) override { return count(); }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    std::vector<std::string>& seen = keys_.back();
    if (std::find(seen.begin(), seen.end(), name) != seen.end()) {
      throw InputError(strf("the key '{}' appears twice in one object", name.substr(0, 60)));
    }
    seen.push_back(name);
    if (seen.size() > kMaxKeys) throw InputError(strf("an object has over {} keys", kMaxKeys));
    return true;
  }

  bool parse_error(std::size_t at, const std::string& /*token*/,
                   const nlohmann::detail::exception& error) override {
    std::string cause = error.what();
    cause = cause.substr(cause.find("] ") + 2);
    // `at` counts from 1. Python writes NaN and Infinity, which JSON does not have.
    const std::string_view rest = text_.substr(std::min(at - 1, text_.size()));
    const bool not_finite = starts_with(rest, "NaN") || starts_with(rest, "Infinity") ||
                            starts_with(cause, "number overflow");
    const char* what = not_finite                         ? "a number is not finite"
                       : at > text_.size() && values_ > 0 ? "the JSON is truncated"
                                                          : "not valid JSON";
    throw InputError(strf("{}: {}", what, cause.substr(0, 200)));
  }

 private:
  bool count() {
    if (++values_ > kMaxJsonValues) {
      throw InputError("more than the limit of " + count_of(kMaxJsonValues, "value"));
    }
    return true;
  }

  bool open() {
    count();
    keys_.emplace_back();
    if (keys_.size() > kMaxJsonDepth) {
      throw InputError(strf("nested more than {} levels deep", kMaxJsonDepth));
    }
    return true;
  }

  bool close() {
    keys_.pop_back();
    return true;
  }

  std::string_view text_;
  std::size_t values_ = 0;
  std::vector<std::vector<std::string>> keys_;
};

std::string one_line(const Node& node) {
  return node.dump(-1, ' ', false, Node::error_handler_t::replace);
}

bool is_flat(const Node& list) {
  return std::all_of(list.begin(), list.end(),
                     [](const Node& item) { return item.is_primitive(); });
}

void append_indented(std::string& out, const Node& node, std::size_t depth) {
  if (node.is_primitive() || node.empty() || (node.is_array() && is_flat(node))) {
    out += one_line(node);
    return;
  }
  out += node.is_array() ? '[' : '{';
  for (auto child = node.begin(); child != node.end(); ++child) {
    out += child == node.begin() ? "\n" : ",\n";
    out.append(2 * (depth + 1), ' ');
    if (node.is_object()) out += one_line(child.key()) + ": ";
    append_indented(out, *child, depth + 1);
  }
  out += '\n';
  out.append(2 * depth, ' ');
  out += node.is_array() ? ']' : '}';
}

std::string plain_text(const Node& node) {
  return node.is_null() ? "" : node.is_string() ? node.get<std::string>() : one_line(node);
}

void append_leaves(std::vector<JsonLeaf>& leaves, const Node& node, const std::string& path) {
  if (node.is_object()) {
    for (auto child = node.begin(); child != node.end(); ++child) {
      append_leaves(leaves, *child, path.empty() ? child.key() : path + "." + child.key());
    }
  } else if (node.is_primitive()) {
    leaves.push_back({path, plain_text(node), node.is_number()});
  } else if (is_flat(node)) {
    std::vector<std::string> items;
    for (const Node& item : node) items.push_back(plain_text(item));
    leaves.push_back({path, join(items, ","), false});
  }
}

void change_texts(Node& node, const std::string& path, const Json::TextChange& change) {
  if (node.is_string()) {
    const auto text = change(path, node.get_ref<const std::string&>());
    node = text ? Node(*text) : Node();
  } else if (node.is_object()) {
    for (auto child = node.begin(); child != node.end(); ++child)
      change_texts(*child, path + "." + child.key(), change);
  } else if (node.is_array()) {
    for (Node& item : node) change_texts(item, path, change);
  }
}

bool is_measure(const Node& node) {
  return node.is_number() && node.get<double>() >= 0 && node.get<double>() <= kLargestReal;
}

/// Three decimals of a microsecond are finer than any clock that we read.
double rounded(double value) {
  return std::round(value * 1e3) / 1e3;
}

}  // namespace

Json Json::parse(std::string_view bytes) {
  if (bytes.size() > kMaxJsonBytes) {
    throw InputError(strf("larger than the limit of {}", format_bytes(kMaxJsonBytes)));
  }
  const std::string text = trim(to_utf8(bytes));
  if (text.empty()) throw InputError("the file is empty");
  LimitChecker checker(text);
  Node::sax_parse(text, &checker, Node::input_format_t::json, true, /*ignore_comments=*/true);
  return {std::make_shared<Node>(Node::parse(text, nullptr, true, /*ignore_comments=*/true)), "",
          true};
}

Json Json::for_writing() {
  return {std::make_shared<Node>(), "", false};
}

std::string Json::dump() const {
  std::string out;
  append_indented(out, *node_, 0);
  return out + '\n';
}

std::string Json::dump_line() const {
  return one_line(*node_);
}

void Json::fail(const std::string& cause) const {
  throw InputError(path_.empty() ? cause : path_ + ": " + cause);
}

void Json::expect(bool holds, const char* what) const {
  if (holds) return;
  const std::string found = node_->is_primitive() ? one_line(*node_).substr(0, 40)
                            : node_->is_array()   ? "a list"
                                                  : "an object";
  fail(strf("expected {}, found {}", what, found));
}

void Json::require_range(double low, double high) const {
  const auto value = node_->get<double>();
  if (value < low || value > high) {
    fail(strf("{:.15g} is out of range: it must be from {:.15g} to {:.15g}", value, low, high));
  }
}

void Json::bytes_field(const std::string& key, std::string& bytes) {
  std::vector<int> codes(bytes.begin(), bytes.end());
  field(key, codes);
  bytes.assign(codes.begin(), codes.end());
}

bool Json::has(const std::string& key) const {
  expect(node_->is_object(), "an object");
  const auto found = node_->find(key);
  return found != node_->end() && !found->is_null();
}

bool Json::is_object() const {
  return node_->is_object();
}

bool Json::is_string() const {
  return node_->is_string();
}

bool Json::is_list() const {
  return node_->is_array();
}

std::vector<std::string> Json::keys() const {
  expect(node_->is_object(), "an object");
  std::vector<std::string> keys;
  for (auto child = node_->begin(); child != node_->end(); ++child) keys.push_back(child.key());
  return keys;
}

std::vector<JsonLeaf> Json::leaves() const {
  std::vector<JsonLeaf> leaves;
  append_leaves(leaves, *node_, "");
  return leaves;
}

Json Json::with_texts_changed(const TextChange& change) const {
  const auto copy = std::make_shared<Node>(*node_);
  change_texts(*copy, "", change);
  return {copy, path_, false};
}

Json Json::member(const std::string& key) const {
  if (reading_ && !has(key)) {
    fail(strf("the key '{}' is {}", key, node_->contains(key) ? "null" : "missing"));
  }
  return {{node_, &(*node_)[key]}, path_.empty() ? key : path_ + "." + key, reading_};
}

std::size_t Json::list(std::size_t size) const {
  if (!reading_) *node_ = Node::array_t(size);
  expect(node_->is_array(), "a list");
  return node_->size();
}

Json Json::element(std::size_t index) const {
  return {{node_, &node_->at(index)}, strf("{}[{}]", path_, index), reading_};
}

void map_json(Json& json, bool& value) {
  if (!json.reading_) *json.node_ = value;
  json.expect(json.node_->is_boolean(), "true or false");
  value = json.node_->get<bool>();
}

void map_json(Json& json, std::string& value) {
  if (!json.reading_) *json.node_ = value;
  json.expect(json.node_->is_string(), "text in quotes");
  value = json.node_->get<std::string>();
}

void map_json(Json& json, double& value) {
  if (!json.reading_) *json.node_ = rounded(value);
  json.expect(json.node_->is_number() && json.node_->get<double>() >= 0,
              "a number that is not negative");
  if (json.reading_) json.require_range(0, kLargestReal);
  value = json.node_->get<double>();
}

void map_json(Json& json, Signed& number) {
  if (!json.reading_) *json.node_ = rounded(number.value) + 0.0;  // never -0.0
  json.expect(json.node_->is_number(), "a number");
  if (json.reading_) json.require_range(-kLargestReal, kLargestReal);
  number.value = json.node_->get<double>();
}

void map_json(Json& json, std::int64_t& value) {
  if (!json.reading_) *json.node_ = value;
  json.expect(json.node_->is_number(), "a whole number");
  const auto number = json.node_->get<double>();
  json.expect(number == std::floor(number) && std::abs(number) <= kLargestExactInteger,
              "a whole number");
  value = static_cast<std::int64_t>(number);
}

// Samples come by the million, so they skip the path that each element would otherwise carry.
void map_json(Json& json, std::vector<double>& values) {
  values.resize(json.list(values.size()));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Node& node = (*json.node_)[i];
    if (!json.reading_) node = rounded(values[i]);
    values[i] = is_measure(node) ? node.get<double>() : json.element(i).as<double>();
  }
}

void map_json(Json& json, int& value) {
  std::int64_t wide = value;
  map_json(json, wide);
  if (std::abs(wide) > std::numeric_limits<int>::max()) json.fail(strf("{} is too large", wide));
  value = static_cast<int>(wide);
}

void map_json(Json& json, std::uint64_t& value) {
  auto wide = static_cast<std::int64_t>(value);
  map_json(json, wide);
  if (wide < 0) json.fail(strf("expected a number that is not negative, found {}", wide));
  value = static_cast<std::uint64_t>(wide);
}

}  // namespace jx
