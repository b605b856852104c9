#pragma once

#include <cstdint>
#include <vector>

#include "base/units.hpp"
#include "core/workload/element.hpp"

namespace jx {

constexpr int kLongestSide = 16384;
constexpr int kMinClasses = 2;    // with one class, no frame could differ from the last
constexpr int kMaxClasses = 256;  // a mask's pixel is one byte
constexpr int kMaxStride = 1024;

enum class OutputKind { Logits, OneChannel, ClassMap, None };

/// What a mask is made from. The stand-in network's output is the default.
struct OutputForm {
  OutputKind kind = OutputKind::Logits;
  Element element = Element::Float32;
  bool channels_last = false;
  float threshold = 0;  ///< Only one channel has a threshold.

  /// Whether post-processing can read the output where it lies.
  bool is_float_planes() const {
    return kind == OutputKind::Logits && element == Element::Float32 && !channels_last;
  }
};

struct Shape {
  Size2d frame;  ///< The size of the picture and of the mask.
  Size2d grid;   ///< The size of each class's logits.
  int classes = 0;
  OutputForm form = {};
  std::vector<std::uint64_t> other_outputs = {};  ///< The bytes of each that crosses as it is.

  bool has_mask() const { return form.kind != OutputKind::None; }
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
