#pragma once

#include "gpu/cuda_stages.hpp"
#include "gpu/stand_in_network.hpp"

namespace jx {

/// The stand-in network's pipeline, from a camera's picture to logits.
class CudaPipeline : public CudaStages {
 public:
  explicit CudaPipeline(const Workload& workload);

  void set_network(NetworkSize size) override;
  SlotResult prepare_slot(int slot) override;

  void upload_frame(int slot, cudaStream_t stream) const override;
  void preprocess(cudaStream_t stream) const override;
  void infer(int slot, const Outputs& to, cudaStream_t stream) const override;

  const float* ready_logits(int slot) const {
    return static_cast<const float*>(ready_outputs(slot).front());
  }

 private:
  struct Slot {
    Buffer picture;  ///< Pinned, as a camera's frame is.
    Buffer logits;
  };

  std::vector<Slot> slots_;
  Buffer picture_;
  Buffer planes_;
  Buffer network_logits_;
  std::optional<StandInNetwork> network_;
};

}  // namespace jx
