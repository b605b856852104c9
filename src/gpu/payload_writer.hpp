#pragma once

#include "core/workload/payload.hpp"
#include "gpu/cuda/memory.hpp"
#include "gpu/kernels/upsampling.hpp"

namespace jx {

Upsampling upsampling_of(const float* logits, const Shape& shape);

/// The GPU's side of a payload, with the device memory that it needs on the way.
class PayloadWriter {
 public:
  PayloadWriter(Payload payload, Postprocess postprocess, const Shape& shape);

  /// `output` has the shape's form, and `to` must hold payload_capacity(). Does not block.
  void enqueue(const void* output, void* to, cudaStream_t stream) const;

 private:
  Upsampling enqueue_unpacking(const void* output, cudaStream_t stream) const;

  template <class Label>
  void enqueue_labels(const void* output, Label* labels, cudaStream_t stream) const;

  Payload payload_;
  Shape shape_;
  Buffer unpacked_;  ///< The output as float planes, unless it is that already.
  Buffer planes_;    ///< Only separate post-processing uses the planes.
  Buffer mask_;      ///< Only run-length coding uses the mask and the counts.
  Buffer runs_of_block_;
};

}  // namespace jx
