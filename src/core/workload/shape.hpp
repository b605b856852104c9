#pragma once

#include <cstdint>
#include <vector>

#include "base/units.hpp"

namespace jx {

constexpr int kLongestSide = 16384;
constexpr int kMinClasses = 2;    // with one class, no frame could differ from the last
constexpr int kMaxClasses = 256;  // a mask's pixel is one byte
constexpr int kMaxStride = 1024;

struct Shape {
  Size2d frame;  ///< The size of the picture and of the mask.
  Size2d grid;   ///< The size of each class's logits.
  int classes = 0;

  std::size_t logit_count() const { return grid.area() * static_cast<std::size_t>(classes); }
};

/// Rounds up, as a padded strided convolution does.
inline Size2d grid_at_stride(Size2d frame, int stride) {
  return {(frame.width + stride - 1) / stride, (frame.height + stride - 1) / stride};
}

/// Rows of RGB bytes with no padding.
struct Image {
  Size2d size;
  std::vector<std::uint8_t> rgb;
};

/// Class, then row, then column.
struct Logits {
  Size2d grid;
  int classes = 0;
  std::vector<float> values;
};

/// One class for each pixel.
using Mask = std::vector<std::uint8_t>;

}  // namespace jx
