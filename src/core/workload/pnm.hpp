#pragma once

#include <string_view>

#include "core/workload/shape.hpp"

namespace jx {

/// PPM and PGM, binary or plain, at any depth. stb reads only the binary forms, does not scale
/// them, and in the versions that distributions ship takes a truncated file for a whole one.
Image decode_pnm(std::string_view file);

bool is_pnm(std::string_view file);

}  // namespace jx
