#pragma once

#include <string>
#include <string_view>

#include "core/workload/shape.hpp"

namespace jx {

/// PNG, JPEG, PPM or PGM, told apart by content. Grey becomes RGB, alpha is dropped, and a JPEG
/// is turned upright. Throws InputError.
Image decode_image(std::string_view file);

std::string encode_png(const Image& image);

/// Takes the nearest pixel, which is enough since only the picture's size affects the timing.
Image resized(const Image& image, Size2d size);

}  // namespace jx
