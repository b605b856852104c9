#pragma once

#include <vector>

#include "base/random.hpp"
#include "core/model/strategy_info.hpp"

namespace jx {

/// Each call gives a new order, so that no contender always follows the same rival.
template <class Item>
std::vector<Item> shuffled(const std::vector<Item>& items, Random& random) {
  std::vector<Item> order;
  for (const Item& item : items) {
    order.insert(order.begin() + random.between(0, static_cast<int>(order.size())), item);
  }
  return order;
}

/// Whether the strategy must take its turns after all the others have had theirs.
inline bool strategy_lingers(const std::string& name) {
  for (const StrategyInfo& known : all_strategies()) {
    if (known.name == name) return known.lingers;
  }
  return false;
}

}  // namespace jx
