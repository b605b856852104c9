#include <algorithm>

#include "fuzz/readers.hpp"

namespace jx {
namespace {

std::size_t any_below(std::size_t size, Random& random) {
  return static_cast<std::size_t>(random.next() % size);
}

/// Where the JSON value that starts at `start` ends.
std::size_t end_of_value(const std::string& file, std::size_t start) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = start; at < file.size(); ++at) {
    const char c = file[at];
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '[' || c == '{') ++depth;
    if ((c == ']' || c == '}') && --depth < 0) return at;
    if (c == ',' && depth == 0) return at;
  }
  return file.size();
}

/// The start and length of some value of a key, or of the first item of a list.
std::pair<std::size_t, std::size_t> any_value(const std::string& file, Random& random) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 1; at < file.size(); ++at) {
    if (file[at] == '[' || (file[at] == ':' && file[at - 1] == '"')) starts.push_back(at + 1);
  }
  if (starts.empty()) return {0, 0};
  const std::size_t start = starts[any_below(starts.size(), random)];
  return {start, end_of_value(file, start) - start};
}

std::string odd_value_like(const std::string& value, Random& random) {
  static const std::vector<std::string> numbers = {"0",          "1",      "2",    "-1",
                                                   "0.001",      "1e-300", "255",  "16384",
                                                   "2147483647", "9e15",   "1e18", "1e308"};
  static const std::vector<std::string> texts = {
      R"("")", R"(" ")", R"("\u001b[2J")", R"("<script>")", R"("=1+1")", R"("ok")", R"("failed")"};
  const char first = value[std::min(value.find_first_not_of(' '), value.size())];
  if (random.between(0, 7) == 0) return "null";
  if (first == '"') return texts[any_below(texts.size(), random)];
  if (first == '[' || first == '{') return first == '[' ? "[]" : "";
  if (first == 't' || first == 'f') return first == 't' ? "false" : "true";
  return numbers[any_below(numbers.size(), random)];
}

void edit_a_value(std::string& file, Random& random) {
  const auto place = any_value(file, random);
  const std::string value = file.substr(place.first, place.second);
  const int how = random.between(0, 5);
  if (how == 0) {
    const auto other = any_value(file, random);
    file.replace(place.first, place.second, file.substr(other.first, other.second));
  } else if (how == 1 && place.first > 0 && file[place.first - 1] == '[') {
    file.insert(place.first, value + ",");
  } else {
    file.replace(place.first, place.second, odd_value_like(value, random));
  }
}

void edit_a_byte(std::string& file, Random& random) {
  const std::size_t at = any_below(file.size(), random);
  const int how = random.between(0, 9);
  if (how == 0) {
    file.resize(at);
  } else if (how == 1) {
    file.insert(at, 1, static_cast<char>('0' + random.between(0, 9)));
  } else {
    file[at] = static_cast<char>(how < 6 ? file[at] ^ 1 << random.between(0, 6)
                                         : static_cast<int>(random.next() & 0xffU));
  }
}

}  // namespace

std::string mutated(std::string file, Random& random) {
  for (int edits = random.between(1, 3); edits > 0 && !file.empty(); --edits) {
    if (file[0] == '{' && random.between(0, 9) > 0) {
      edit_a_value(file, random);
    } else {
      edit_a_byte(file, random);
    }
  }
  return file;
}

}  // namespace jx
