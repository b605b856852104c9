#include "gpu/tensor_pipeline.hpp"

#include "base/checksum.hpp"
#include "core/workload/mask_output.hpp"
#include "core/workload/ring.hpp"

namespace jx {
namespace {

Payload unprocessed(const Shape& shape) {
  return shape.has_mask() ? Payload::Coarse : Payload::Outputs;
}

/// An empty tensor still needs an address.
std::size_t at_least_a_byte(std::uint64_t bytes) {
  return std::max<std::size_t>(bytes, 1);
}

}  // namespace

TensorPipeline::TensorPipeline(const Workload& workload)
    : CudaStages(workload),
      pieces_(unprocessed_pieces(unprocessed(workload.shape), workload.shape)),
      own_block_(device_memory(buffer_bytes(unprocessed(workload.shape), workload.shape))) {
  // What the network leaves unwritten, such as the end of a list of detections, must compare equal.
  JX_CUDA(cudaMemsetAsync(own_block_.data(), 0, own_block_.bytes(), stream().get()));
  own_outputs_ = outputs_in(own_block_);
  for (const FrameInput& input : workload.inputs) {
    device_inputs_.push_back(device_memory(at_least_a_byte(input.tensor.bytes)));
  }
  for (int slot = 0; slot < ring_slots(workload.shape.classes); ++slot) {
    ready_outputs_.push_back(
        outputs_in(ready_blocks_.emplace_back(device_memory(own_block_.bytes()))));
    std::vector<Buffer>& buffers = host_inputs_.emplace_back();
    for (const FrameInput& input : workload.inputs) {
      const std::size_t bytes = at_least_a_byte(input.tensor.bytes);
      buffers.push_back(input.is_pageable ? pageable_memory(bytes) : pinned_memory(bytes));
      fill_input(input.tensor, workload.image, slot, buffers.back().data());
    }
  }
}

Outputs TensorPipeline::outputs_in(const Buffer& block) const {
  Outputs outputs;
  for (const Piece& piece : pieces_) outputs.push_back(block.as<char>() + piece.offset);
  return outputs;
}

const std::vector<Buffer>& TensorPipeline::host_inputs(int slot) const {
  return host_inputs_[static_cast<std::size_t>(slot)];
}

void TensorPipeline::upload_frame(int slot, cudaStream_t stream) const {
  for (std::size_t i = 0; i < device_inputs_.size(); ++i) {
    JX_CUDA(cudaMemcpyAsync(device_inputs_[i].data(), host_inputs(slot)[i].data(),
                            device_inputs_[i].bytes(), cudaMemcpyHostToDevice, stream));
  }
}

std::vector<std::uint8_t> TensorPipeline::run_plainly(int slot) const {
  upload_frame(slot, stream().get());
  infer(slot, own_outputs_, stream().get());
  return download<std::uint8_t>(own_block_, stream().get());
}

/// Goes round the ring, so that an output that depends on the frame before does not repeat either.
void TensorPipeline::make_plain_runs() {
  constexpr int kRounds = 3;
  repeats_ = true;
  std::vector<std::uint64_t> checksums;
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t slot = 0; slot < ready_blocks_.size(); ++slot) {
      const std::vector<std::uint8_t> block = run_plainly(static_cast<int>(slot));
      const std::uint64_t sum = checksum(block.data(), block.size());
      if (round == 0) {
        checksums.push_back(sum);
        copy_and_wait(ready_blocks_[slot].data(), block.data(), block.size(), stream().get());
      }
      if (sum != checksums[slot]) repeats_ = false;
    }
  }
}

SlotResult TensorPipeline::prepare_slot(int slot) {
  if (!repeats_) make_plain_runs();
  const Shape& shape = workload().shape;
  const auto block =
      download<std::uint8_t>(ready_blocks_.at(static_cast<std::size_t>(slot)), stream().get());
  SlotResult result;
  result.repeats = *repeats_;
  result.others_checksum = checksum_of(other_pieces(unprocessed(shape), shape), block.data());
  if (!shape.has_mask()) return result;
  result.mask = mask_of_ready(slot);
  if (shape.form.kind == OutputKind::ClassMap) {
    result.class_map.resize(shape.frame.area());
    to_labels(block.data(), shape.form.element, shape.frame.area(), result.class_map.data());
  } else {
    result.logits = {shape.grid, shape.classes, std::vector<float>(shape.logit_count())};
    unpack_logits(block.data(), shape, result.logits.values.data());
  }
  return result;
}

}  // namespace jx
