#pragma once

#include "core/workload/buffer_layout.hpp"
#include "gpu/cuda_stages.hpp"

namespace jx {

/// A pipeline whose network has any number of inputs and outputs. The inputs are uploaded as the
/// network takes them, so there is no preprocessing.
class TensorPipeline : public CudaStages {
 public:
  explicit TensorPipeline(const Workload& workload);

  /// The first call makes the plain runs of every slot, which all frames are checked against.
  SlotResult prepare_slot(int slot) override;

  void upload_frame(int slot, cudaStream_t stream) const override;

 protected:
  const std::vector<Buffer>& device_inputs() const { return device_inputs_; }
  const std::vector<Buffer>& host_inputs(int slot) const;

  /// Where each output lies in one block, with the mask's first.
  const std::vector<Piece>& pieces() const { return pieces_; }

  /// Uploads, infers into device memory, and copies that whole block out. Blocks.
  std::vector<std::uint8_t> run_plainly(int slot) const;

 private:
  Outputs outputs_in(const Buffer& block) const;
  void make_plain_runs();

  std::vector<Piece> pieces_;
  std::vector<Buffer> device_inputs_;
  std::vector<std::vector<Buffer>> host_inputs_;
  Buffer own_block_;
  std::vector<Buffer> ready_blocks_;
  std::optional<bool> repeats_;
};

}  // namespace jx
