#pragma once

// Kernels include this header, so it includes nothing.
//
// A run-length coded mask is a header and a body. The header starts with the number of runs, in 32
// bits. Each run is two bytes, its length less one and then its class, in row order. Where that
// would be no smaller than the mask, the number is 0 and the body is the mask itself.

namespace jx {

/// A whole line of the GPU's cache, so that the body is written in whole lines too.
constexpr int kRunHeaderBytes = 128;

/// A run starts at every multiple of this length, so a thread need know only its neighbours.
constexpr int kLongestRun = 256;

}  // namespace jx
