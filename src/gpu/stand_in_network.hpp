#pragma once

#include "core/workload/network.hpp"
#include "gpu/cuda/memory.hpp"
#include "gpu/kernels/extent.hpp"

namespace jx {

inline Extent extent_of(Size2d size) {
  return {size.width, size.height};
}

/// The network that workload/network.hpp describes, with its weights on the GPU.
class StandInNetwork {
 public:
  /// Blocks.
  StandInNetwork(NetworkSize size, const Shape& shape, cudaStream_t stream);

  /// Turns three planes of the frame's size into logits, with classes renumbered for `slot`.
  /// Does not block.
  void enqueue(const float* planes, float* logits, int slot, cudaStream_t stream) const;

 private:
  NetworkSize size_;
  Shape shape_;
  Buffer stem_weights_;
  Buffer body_weights_;
  Buffer head_weights_;
  Buffer detail_;
  Buffer features_;
  Buffer spare_features_;
};

}  // namespace jx
