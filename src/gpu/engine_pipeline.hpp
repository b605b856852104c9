#pragma once

#include "gpu/cuda/graph.hpp"
#include "gpu/tensor_pipeline.hpp"

namespace jx {

/// The pipeline of the user's engine.
class EnginePipeline : public TensorPipeline {
 public:
  using TensorPipeline::TensorPipeline;

  void set_network(NetworkSize /*size*/) override {}
  std::vector<float> first_mask_values() override;
  std::optional<std::string> why_not_captured() override;
  EngineTimes time_engine(bool as_graph_too) override;

  void infer(int slot, const Outputs& to, cudaStream_t stream) const override;

 private:
  /// The host's side of a plain program's copies.
  struct HostTensors {
    std::vector<Buffer> pageable_inputs;
    Buffer pageable_outputs;
    Buffer pinned_outputs;
  };

  HostTensors make_host_tensors() const;
  void enqueue_engine() const { infer(0, own_outputs_, stream().get()); }
  void download_to(const Buffer& host) const;
  double back_to_back_us(const std::function<void()>& enqueue) const;
  double with_copies_us() const;
  void time_plain_loop(EngineTimes& times) const;

  mutable std::vector<void*> addresses_;
  std::optional<HostTensors> host_;
  std::optional<Graph> graph_;
};

}  // namespace jx
