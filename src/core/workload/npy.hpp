#pragma once

#include <optional>
#include <string_view>

#include "core/workload/shape.hpp"

namespace jx {

/// Reads a NumPy file of shape (classes, height, width) or (height, width, classes), with or
/// without a leading axis of 1: float16, float32 or float64, in either byte order, in C or Fortran
/// order. The file does not say where its classes are, so `classes` settles a shape that could be
/// either. One channel, or (height, width), becomes two classes, of which the first is `threshold`
/// or the likely one. Throws InputError.
Logits decode_npy(std::string_view file, std::optional<int> classes = {},
                  std::optional<float> threshold = {});

}  // namespace jx
