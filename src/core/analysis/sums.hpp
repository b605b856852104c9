#pragma once

#include <algorithm>
#include <map>

namespace jx {

/// Figures by some key, which add up.
template <class Key, class Figure = double>
struct Sums : std::map<Key, Figure> {
  Sums& operator+=(const Sums& other) {
    for (const auto& entry : other) (*this)[entry.first] += entry.second;
    return *this;
  }

  /// The entry with the greatest figure, or a default one if there is none.
  std::pair<Key, Figure> greatest() const {
    const auto less = [](const auto& a, const auto& b) { return a.second < b.second; };
    if (this->empty()) return {};
    return *std::max_element(this->begin(), this->end(), less);
  }
};

}  // namespace jx
