#pragma once

#include "core/workload/shape.hpp"

namespace jx {

/// A street with buildings, trees, poles, cars and people, painted in its classes' colours with
/// some sensor noise. Every call gives the same picture.
Image street_scene(Size2d size, int classes);

}  // namespace jx
