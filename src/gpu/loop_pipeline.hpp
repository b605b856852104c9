#pragma once

#include "gpu/stand_in_network.hpp"
#include "gpu/tensor_pipeline.hpp"

namespace jx {

/// A traced loop's uploads and downloads. Between them, the stand-in network takes the loop's time,
/// and a kernel for each download writes its bytes.
class LoopPipeline : public TensorPipeline {
 public:
  using TensorPipeline::TensorPipeline;

  void set_network(NetworkSize size) override;
  void infer(int slot, const Outputs& to, cudaStream_t stream) const override;

 private:
  Buffer planes_;
  Buffer logits_;
  std::optional<StandInNetwork> network_;
};

}  // namespace jx
