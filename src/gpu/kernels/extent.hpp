#pragma once

// Device code includes no system header, so that NVRTC can compile it too.

namespace jx {

/// Every launch has blocks of this size.
constexpr int kBlockThreads = 256;

/// The size of a picture or a grid, as kernels take it.
struct Extent {
  int width;
  int height;
};

}  // namespace jx
