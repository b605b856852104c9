#pragma once

#include <limits>

#include "base/random.hpp"
#include "core/workload/shape.hpp"

namespace jx {

inline Logits random_logits(Size2d grid, int classes, Random& random) {
  Logits logits{grid, classes, std::vector<float>(grid.area() * static_cast<std::size_t>(classes))};
  for (float& value : logits.values) value = static_cast<float>(random.uniform(-8, 8));
  return logits;
}

/// Makes about one logit in `rarity` a NaN, an infinity or a zero.
inline void sprinkle_special_values(Logits& logits, Random& random, int rarity) {
  using Limits = std::numeric_limits<float>;
  const std::vector<float> special = {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(),
                                      0};
  for (float& value : logits.values) {
    if (random.between(1, rarity) == 1) value = special[random.next() % special.size()];
  }
}

}  // namespace jx
