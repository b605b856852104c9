#include "core/workload/reference.hpp"

#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "core/workload/taps.hpp"

namespace jx {
namespace {

const float* grid_row(const Logits& logits, int label, std::size_t row) {
  return logits.values.data() + static_cast<std::size_t>(label) * logits.grid.area() +
         row * static_cast<std::size_t>(logits.grid.width);
}

/// One grid row of every class, blended along x.
void widen(const Logits& logits, std::size_t row, const std::vector<Tap>& across,
           std::vector<float>& wide) {
  wide.clear();
  for (int label = 0; label < logits.classes; ++label) {
    const float* cells = grid_row(logits, label, row);
    for (const Tap& x : across) wide.push_back(blend_of(cells[x.first], cells[x.second], x.weight));
  }
}

/// The loop has no branches, so that it vectorises: a small board runs it for millions of pixels.
void challenge(const float* upper, const float* lower, float weight, int label,
               std::vector<float>& best, std::vector<int>& winner) {
  for (std::size_t x = 0; x < best.size(); ++x) {
    const float value = blend_of(upper[x], lower[x], weight);
    const float held = best[x];
    const int wins = static_cast<int>(!(value <= held)) & static_cast<int>(!std::isnan(held));
    best[x] = wins != 0 ? value : held;
    winner[x] += wins * (label - winner[x]);
  }
}

}  // namespace

Mask reference_mask(const Logits& logits, Size2d size) {
  const std::vector<Tap> across = taps(logits.grid.width, size.width);
  const std::size_t width = across.size();
  std::vector<float> upper;
  std::vector<float> lower;
  std::vector<float> best;
  std::vector<int> winner;
  std::size_t widened_row = std::numeric_limits<std::size_t>::max();
  Mask mask;
  mask.reserve(size.area());
  for (const Tap& y : taps(logits.grid.height, size.height)) {
    if (y.first != widened_row) {
      widen(logits, y.first, across, upper);
      widen(logits, y.second, across, lower);
      widened_row = y.first;
    }
    best.assign(width, -std::numeric_limits<float>::infinity());
    winner.assign(width, 0);
    for (int label = 0; label < logits.classes; ++label) {
      const std::size_t offset = static_cast<std::size_t>(label) * width;
      challenge(&upper[offset], &lower[offset], y.weight, label, best, winner);
    }
    mask.insert(mask.end(), winner.begin(), winner.end());
  }
  return mask;
}

std::size_t differing_pixels(const Mask& a, const Mask& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), std::size_t{0}, std::plus<>(),
                            std::not_equal_to<>());
}

}  // namespace jx
