#include "core/workload/network.hpp"

#include <cmath>

#include "base/random.hpp"
#include "core/workload/palette.hpp"

namespace jx {

NetworkWeights make_weights(int channels, int classes) {
  Random random(2);
  const auto append = [&](std::vector<float>& weights, int count, double limit) {
    for (int i = 0; i < count; ++i) {
      weights.push_back(static_cast<float>(random.uniform(-limit, limit)));
    }
  };
  NetworkWeights weights;
  for (int label = 0; label < classes; ++label) {
    for (const std::uint8_t level : class_colour(static_cast<std::uint8_t>(label))) {
      weights.head.push_back(static_cast<float>(level) / 255);
    }
    append(weights.head, kChannelStep, 0.02);
  }
  append(weights.stem, 3 * channels, 1);
  // A gain just above 1 keeps features from fading to zero, on which a GPU runs unusually fast.
  append(weights.body, 9 * channels * channels, 1.2 * std::sqrt(3.0 / (9 * channels)));
  return weights;
}

std::size_t network_bytes(int channels) {
  const auto width = static_cast<std::size_t>(channels);
  return sizeof(float) * width * (9 * width + 2 * kContextGrid.area());
}

}  // namespace jx
