#include "workload/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace jx {
namespace {

/// The two grid lines round a pixel along one axis, and the second one's weight.
struct Tap {
  std::size_t first;
  std::size_t second;
  float weight;
};

std::vector<Tap> taps(int cells, int pixels) {
  const float scale =
      pixels > 1 ? static_cast<float>(cells - 1) / static_cast<float>(pixels - 1) : 0;
  std::vector<Tap> all;
  for (int i = 0; i < pixels; ++i) {
    const float position = scale * static_cast<float>(i);
    const int first = std::min(static_cast<int>(position), cells - 1);
    all.push_back({static_cast<std::size_t>(first),
                   static_cast<std::size_t>(std::min(first + 1, cells - 1)),
                   position - static_cast<float>(first)});
  }
  return all;
}

float blend(float first, float second, float weight) {
  return (1 - weight) * first + weight * second;
}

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
    for (const Tap& x : across) wide.push_back(blend(cells[x.first], cells[x.second], x.weight));
  }
}

/// Free of branches, so that it vectorises: a small board computes this for millions of pixels.
void challenge(const float* upper, const float* lower, float weight, int label,
               std::vector<float>& best, std::vector<int>& winner) {
  for (std::size_t x = 0; x < best.size(); ++x) {
    const float value = blend(upper[x], lower[x], weight);
    const float held = best[x];
    const int wins = static_cast<int>(!(value <= held)) & static_cast<int>(!std::isnan(held));
    best[x] = wins != 0 ? value : held;
    winner[x] += wins * (label - winner[x]);
  }
}

struct Estimate {
  float value;
  float error;  ///< A bound on what rounding, in any order, can have done to it.
};

Estimate estimate(const Logits& logits, int label, const Tap& x, const Tap& y) {
  const float* upper = grid_row(logits, label, y.first);
  const float* lower = grid_row(logits, label, y.second);
  const auto mix = [&](auto of) {
    return blend(blend(of(upper[x.first]), of(upper[x.second]), x.weight),
                 blend(of(lower[x.first]), of(lower[x.second]), x.weight), y.weight);
  };
  using Limits = std::numeric_limits<float>;
  return {
      mix([](float v) { return v; }),
      4 * (Limits::epsilon() * mix([](float v) { return std::abs(v); }) + Limits::denorm_min())};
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

MaskCheck check_mask(const Logits& logits, Size2d size, const Mask& mask) {
  const Mask reference = reference_mask(logits, size);
  const std::vector<Tap> across = taps(logits.grid.width, size.width);
  const std::vector<Tap> down = taps(logits.grid.height, size.height);
  const auto is_near_tie = [&](std::size_t pixel) {
    if (mask[pixel] >= logits.classes) return false;
    const Tap& x = across[pixel % across.size()];
    const Tap& y = down[pixel / across.size()];
    const Estimate right = estimate(logits, reference[pixel], x, y);
    const Estimate given = estimate(logits, mask[pixel], x, y);
    const float allowance = right.error + given.error;
    return std::isfinite(allowance) && right.value - given.value <= allowance;
  };
  MaskCheck check;
  for (std::size_t pixel = 0; pixel < reference.size(); ++pixel) {
    if (mask.at(pixel) != reference[pixel]) ++(is_near_tie(pixel) ? check.near_ties : check.wrong);
  }
  return check;
}

}  // namespace jx
