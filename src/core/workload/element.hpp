#pragma once

// Kernels include this header, so it includes nothing.

namespace jx {

/// The types of a tensor's elements that we can fill or post-process. Others cross as bytes.
enum class Element { Float32, Float16, BFloat16, Int8, Uint8, Int32, Int64, Bool };

}  // namespace jx
