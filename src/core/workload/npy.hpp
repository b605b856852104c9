#pragma once

#include <string_view>

#include "core/workload/shape.hpp"

namespace jx {

/// Reads a NumPy file of shape (classes, height, width), with or without a leading axis of 1:
/// float16, float32 or float64, in either byte order, in C or Fortran order. Throws InputError.
Logits decode_npy(std::string_view file);

}  // namespace jx
