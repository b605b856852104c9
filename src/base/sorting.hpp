#pragma once

#include <algorithm>
#include <vector>

namespace jx {

/// A stable sort for millions of records that mostly come in order already.
template <class Item, class Key>
void sort_by(std::vector<Item>& items, Key key) {
  const auto less = [&](const Item& a, const Item& b) { return key(a) < key(b); };
  if (!std::is_sorted(items.begin(), items.end(), less))
    std::stable_sort(items.begin(), items.end(), less);
}

template <class Item>
std::vector<const Item*> pointers_to(const std::vector<Item>& items) {
  std::vector<const Item*> pointers;
  pointers.reserve(items.size());
  for (const Item& item : items) pointers.push_back(&item);
  return pointers;
}

}  // namespace jx
