#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstddef>

#include "gpu/kernels/extent.hpp"

namespace jx {

inline std::size_t pixels_in(Extent extent) {
  return static_cast<std::size_t>(extent.width) * static_cast<std::size_t>(extent.height);
}

/// Enough blocks for `threads` along x, `rows` times over.
inline dim3 blocks_for(std::size_t threads, int rows = 1) {
  return {static_cast<unsigned>((threads + kBlockThreads - 1) / kBlockThreads),
          static_cast<unsigned>(rows)};
}

template <class T>
struct Exactly {
  using Type = T;
};

/// A launch that returns its own error, with arguments converted to the kernel's types.
template <class... Params>
cudaError_t launch(void (*kernel)(Params...), dim3 blocks, cudaStream_t stream,
                   typename Exactly<Params>::Type... arguments) {
  std::array<void*, sizeof...(Params)> addresses = {{&arguments...}};
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), blocks, dim3(kBlockThreads),
                          addresses.data(), 0, stream);
}

}  // namespace jx
