#pragma once

#include <array>
#include <cstdint>

#include "core/workload/shape.hpp"

namespace jx {

using Colour = std::array<std::uint8_t, 3>;

/// Each of the 256 classes has its own colour. The first 19 follow the Cityscapes convention.
Colour class_colour(std::uint8_t label);

Image coloured(const Mask& mask, Size2d size);

}  // namespace jx
