#pragma once

#include <cstddef>
#include <vector>

namespace jx {

/// The two grid lines round a pixel along one axis, and the second one's weight.
struct Tap {
  std::size_t first;
  std::size_t second;
  float weight;
};

/// Gives each pixel its tap, with aligned corners.
std::vector<Tap> taps(int cells, int pixels);

/// Blends floats or vectors. The build forbids a fused multiply-add, which would round differently.
template <class Value, class Weight>
Value blend_of(Value first, Value second, Weight weight) {
  return (1.0F - weight) * first + weight * second;
}

}  // namespace jx
