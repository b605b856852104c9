#include "core/workload/ring.hpp"

namespace jx {

void copy_image_for_slot(const Image& image, int slot, std::uint8_t* rgb) {
  constexpr int kPanPixels = 8;
  const std::ptrdiff_t row_bytes = std::ptrdiff_t{3} * image.size.width;
  const std::ptrdiff_t pan_bytes = std::ptrdiff_t{3} * (slot * kPanPixels % image.size.width);
  for (auto row = image.rgb.begin(); row != image.rgb.end(); row += row_bytes) {
    rgb = std::rotate_copy(row, row + pan_bytes, row + row_bytes, rgb);
  }
}

Logits logits_for_slot(Logits logits, int slot) {
  const auto moved = static_cast<std::ptrdiff_t>(logits.grid.area()) * slot;
  std::rotate(logits.values.begin(), logits.values.end() - moved, logits.values.end());
  return logits;
}

}  // namespace jx
