#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "base/random.hpp"
#include "base/sorting.hpp"

namespace jx {

/// Values in the order of their times: all of them, or after `thin` a fair share. Whether a value
/// stays depends on its time alone, so a pattern in the values cannot bias the share.
class Sample {
 public:
  void add(double at, double value) {
    if (items_.empty() || stays(at)) items_.emplace_back(at, value);
  }

  void add(const Sample& other) {
    if (other.dropped_bits_ > dropped_bits_) keep_share(other.dropped_bits_);
    for (const auto& item : other.items_) add(item.first, item.second);
  }

  /// Halves the share until no more than `most` values are left.
  void thin(std::size_t most) {
    while (items_.size() > most && dropped_bits_ != UINT64_MAX) keep_share(2 * dropped_bits_ + 1);
  }

  std::size_t size() const { return items_.size(); }
  std::vector<double> values() const { return in_order(&Item::second); }
  std::vector<double> times() const { return in_order(&Item::first); }

 private:
  using Item = std::pair<double, double>;

  bool stays(double at) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &at, sizeof bits);
    return (Random(bits).next() & dropped_bits_) == 0;
  }

  /// The earliest value always stays, so a sample never becomes empty.
  void keep_share(std::uint64_t dropped_bits) {
    dropped_bits_ = dropped_bits;
    if (items_.empty()) return;
    const auto goes = [&](const Item& item) { return !stays(item.first); };
    items_.erase(std::remove_if(items_.begin() + 1, items_.end(), goes), items_.end());
    items_.shrink_to_fit();
  }

  std::vector<double> in_order(double Item::*part) const {
    std::vector<Item> items = items_;
    sort_by(items, [](const Item& item) { return item.first; });
    std::vector<double> parts;
    parts.reserve(items.size());
    for (const Item& item : items) parts.push_back(item.*part);
    return parts;
  }

  std::vector<Item> items_;
  std::uint64_t dropped_bits_ = 0;
};

}  // namespace jx
