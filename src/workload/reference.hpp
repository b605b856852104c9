#pragma once

#include "workload/shape.hpp"

namespace jx {

/// Bilinear upsampling with aligned corners, then argmax, by PyTorch's rules: the lowest class
/// wins a tie, and the first NaN beats every number.
Mask reference_mask(const Logits& logits, Size2d size);

struct MaskCheck {
  std::size_t near_ties = 0;  ///< Pixels that differ between classes within rounding error.
  std::size_t wrong = 0;
};

/// Sets `mask` against the reference. A GPU fuses multiplies and adds, so it may settle a
/// near-tie the other way.
MaskCheck check_mask(const Logits& logits, Size2d size, const Mask& mask);

}  // namespace jx
