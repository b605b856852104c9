#include "base/names.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

constexpr std::size_t kLongestEcho = 60;

std::string normalised(std::string_view name) {
  std::string out = lower(trim(name));
  std::replace(out.begin(), out.end(), '_', '-');
  return out;
}

std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

const std::string* closest_name(const std::string& typed, const std::vector<std::string>& known) {
  const std::string* best = nullptr;
  std::size_t best_distance = std::max<std::size_t>(typed.size() > 3 ? 2 : 1, typed.size() / 3) + 1;
  for (const std::string& candidate : known) {
    const std::string name = normalised(candidate);
    const bool is_part = typed.size() >= 3 && name.find(typed) != std::string::npos;
    const std::size_t distance = is_part ? 1 : edit_distance(typed, name);
    if (distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best;
}

}  // namespace

std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& known) {
  name = name.substr(0, kLongestEcho);
  const std::string* guess = closest_name(normalised(name), known);
  return strf("unknown {} '{}'{} {}", what, name,
              guess != nullptr ? strf("; did you mean '{}'?", *guess) : ".",
              known.empty() ? "There is none." : strf("Choose from {}.", join_prose(known, "or")));
}

std::size_t match_name(std::string_view what, std::string_view name,
                       const std::vector<std::string>& known) {
  const std::string wanted = normalised(name);
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (normalised(known[i]) == wanted) return i;
  }
  throw InputError(unknown_name(what, name, known));
}

}  // namespace jx
