#pragma once

#include <cmath>

#include "core/workload/run_length_layout.hpp"
#include "support/random_logits.hpp"

namespace jx {

struct HardCase {
  Logits logits;
  Size2d frame;
};

/// Patches in which one class leads, as in a real picture, over noise.
inline Logits patchy_logits(Size2d grid, int classes, Random& random) {
  Logits logits = random_logits(grid, classes, random);
  const auto width = static_cast<std::size_t>(grid.width);
  const std::uint64_t seed = random.next();
  for (std::size_t i = 0; i < grid.area(); ++i) {
    const std::uint64_t label =
        Random(seed + i / width / 3 * 1000 + i % width / 4).next() % static_cast<unsigned>(classes);
    logits.values[label * grid.area() + i] += 20;
  }
  return logits;
}

/// Every class becomes the first, give or take a few units in the last place. The last is highest
/// at every grid point, yet rounding lets the others tie with it or pass it in between.
inline void make_near_ties(Logits& logits, int most_steps, Random& random) {
  const std::size_t area = logits.grid.area();
  for (std::size_t i = area; i < logits.values.size(); ++i) {
    float value = logits.values[i % area];
    const int steps = i >= logits.values.size() - area ? most_steps : random.between(0, 1);
    for (int step = 0; step < std::min(steps, most_steps); ++step) {
      value = std::nextafter(value, INFINITY);
    }
    logits.values[i] = value;
  }
}

/// Each trial is another mix of shape, stride and the values that pruning could get wrong: ties,
/// near-ties, NaN, infinities, and magnitudes that overflow or underflow.
inline HardCase hard_case(int trial, int most_pixels) {
  Random random(static_cast<std::uint64_t>(trial));
  const int classes = trial % 13 == 0 ? 256 : random.between(2, trial % 5 == 0 ? 70 : 22);
  const int pixels = classes > 100 ? most_pixels / 8 : most_pixels;
  Size2d frame{random.between(1, 600), 0};
  if (trial % 3 == 0) frame.width += 15 - (frame.width + 15) % 16;
  frame.height = random.between(1, std::max(1, pixels / frame.width));
  const std::vector<int> strides = {1, 2, 3, 4, 8, 8, 8, 9, 16, 33, 1024};
  Size2d grid = grid_at_stride(frame, strides[random.next() % strides.size()]);
  if (trial % 11 == 0) grid = {random.between(1, 40), random.between(1, 12)};
  Logits logits = patchy_logits(grid, classes, random);
  const auto scale = [&](float factor) {
    for (float& value : logits.values) value *= factor;
  };
  const int kind = trial % 8;
  if (kind == 1) logits = random_logits(grid, classes, random);
  if (kind == 3 || kind == 4) scale(trial % 16 < 8 ? 1e-42F : 1e-45F);
  if (kind == 2 || kind == 3) make_near_ties(logits, random.between(0, 3), random);
  if (kind == 5) scale(trial % 16 < 8 ? 1.2e37F : 5e34F);
  if (kind == 6) {
    for (float& value : logits.values) value = std::round(value / 8);
  }
  if (kind == 7) sprinkle_special_values(logits, random, 10 * classes);
  return {logits, frame};
}

/// Runs of random classes whose lengths average about `mean_run`.
inline Mask streaky_mask(std::size_t pixels, int mean_run, Random& random) {
  Mask mask;
  while (mask.size() < pixels) {
    mask.insert(mask.end(), static_cast<std::size_t>(random.between(1, 2 * mean_run - 1)),
                static_cast<std::uint8_t>(random.between(0, 255)));
  }
  mask.resize(pixels);
  return mask;
}

/// The mask's coding, by the plainest reading of the layout.
inline Mask coded_plainly(const Mask& mask) {
  Mask pairs;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (i % kLongestRun == 0 || mask[i] != mask[i - 1]) {
      pairs.insert(pairs.end(), {0, mask[i]});
    } else {
      ++pairs[pairs.size() - 2];
    }
  }
  const bool is_smaller = pairs.size() < mask.size();
  Mask coded(kRunHeaderBytes);
  for (std::size_t i = 0; i < 4 && is_smaller; ++i) {
    coded[i] = static_cast<std::uint8_t>(pairs.size() / 2 >> (8 * i));
  }
  const Mask& body = is_smaller ? pairs : mask;
  coded.insert(coded.end(), body.begin(), body.end());
  return coded;
}

}  // namespace jx
