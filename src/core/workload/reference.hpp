#pragma once

#include "core/workload/shape.hpp"

namespace jx {

/// Bilinear upsampling with aligned corners, then argmax, by PyTorch's rules: the lowest class
/// wins a tie, and the first NaN beats every number.
Mask reference_mask(const Logits& logits, Size2d size);

/// The masks must be of one size.
std::size_t differing_pixels(const Mask& a, const Mask& b);

}  // namespace jx
