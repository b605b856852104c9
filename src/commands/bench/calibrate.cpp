#include "commands/bench/calibrate.hpp"

#include <algorithm>
#include <cmath>

namespace jx {
namespace {

constexpr int kProbeLayers = 8;
constexpr int kMostTrials = 32;

/// Enough layers to set the time finely, with room to add more.
constexpr double kPreferredLayers = 64;

/// A layer's work grows with the square of its width.
int widened(int channels, double layers_needed) {
  const double factor = std::min(2.0, std::sqrt(layers_needed / kPreferredLayers));
  const int steps = static_cast<int>(std::ceil(channels * factor / kChannelStep));
  return std::min(steps * kChannelStep, kMaxChannels);
}

}  // namespace

CalibratedNetwork calibrate(double target_us, const std::function<double(NetworkSize)>& time_us) {
  const double fixed_us = time_us({kChannelStep, 0});
  CalibratedNetwork best{{kChannelStep, 0}, fixed_us};
  NetworkSize size{kChannelStep, kProbeLayers};
  for (int trial = 0; trial < kMostTrials && target_us > fixed_us; ++trial) {
    const double measured_us = time_us(size);
    // A size timed again replaces its earlier figure, which was taken on a colder GPU.
    if (size.channels != best.size.channels || size.layers == best.size.layers ||
        std::abs(measured_us - target_us) < std::abs(best.measured_us - target_us)) {
      best = {size, measured_us};
    }
    const double layer_us = std::max(measured_us - fixed_us, 1.0) / size.layers;
    const double needed = (target_us - fixed_us) / layer_us;
    if (needed > kMaxLayers && size.channels < kMaxChannels) {
      size = {widened(size.channels, needed), kProbeLayers};
      continue;
    }
    const auto layers = static_cast<int>(std::lround(std::clamp<double>(needed, 1, kMaxLayers)));
    if (layers == size.layers) break;
    size.layers = layers;
  }
  return best;
}

}  // namespace jx
