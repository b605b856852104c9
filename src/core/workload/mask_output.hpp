#pragma once

#include "core/workload/tensor.hpp"

namespace jx {

/// The output of an engine that becomes the mask.
struct MaskOutput {
  std::size_t index = 0;
  Size2d grid;
  int classes = 0;
  OutputForm form;
};

/// Nothing unless every output covers the input's picture with one grid, as a segmentation
/// network's heads do and a detector's do not. Auxiliary heads are passed over.
std::optional<MaskOutput> guess_mask_output(const std::vector<Tensor>& inputs,
                                            const std::vector<Tensor>& outputs);

/// Throws InputError if there is no such output, or if no mask can be made of it.
MaskOutput named_mask_output(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                             const std::string& name);

/// Whether `named_mask_output` would take it.
bool can_be_mask(const Tensor& output);

/// 0.5 if every value could be a probability, and otherwise 0, as for logits.
float likely_threshold(const std::vector<float>& values);

/// Makes float planes of an output that is not a class map. With one channel, class 0's plane is
/// the threshold, so that the argmax is 1 where the value is above it. Reads `output` once.
void unpack_logits(const void* output, const Shape& shape, float* planes);

}  // namespace jx
