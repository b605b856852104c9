#pragma once

#include <map>

#include "commands/bench/pipeline.hpp"
#include "gpu/cuda/stream.hpp"
#include "gpu/strategies/strategy.hpp"

namespace jx {

/// Where a network's outputs lie on the GPU. The mask's comes first, if there is one.
using Outputs = std::vector<void*>;

/// The stages of a frame on the current device, which a FrameRunner puts together in one stream.
/// No stage blocks, unless it uploads pageable memory or the user's engine does.
class CudaStages : public Pipeline {
 public:
  /// `workload` must outlive this.
  explicit CudaStages(const Workload& workload) : workload_(workload) {}

  double time_inference_us() override;
  std::unique_ptr<FrameRunner> open(const Route& route, int runner_index) override;

  /// Opens a runner for any strategy, listed or not.
  std::unique_ptr<FrameRunner> open(const Route& route, int runner_index,
                                    std::unique_ptr<Strategy> strategy, Crossing crossing);

  virtual void upload_frame(int slot, cudaStream_t stream) const = 0;
  virtual void preprocess(cudaStream_t /*stream*/) const {}
  virtual void infer(int slot, const Outputs& to, cudaStream_t stream) const = 0;

  /// The device memory that the network writes, unless its outputs are bound to other memory.
  const Outputs& own_outputs() const { return own_outputs_; }

  /// The outputs that prepare_slot made ready.
  const Outputs& ready_outputs(int slot) const {
    return ready_outputs_[static_cast<std::size_t>(slot)];
  }

  /// What post-processing reads in a whole frame: the network's outputs, unless the network is
  /// skipped or the user gave logits.
  const Outputs& frame_outputs(int slot) const {
    return workload_.logits || workload_.skips_inference ? ready_outputs(slot) : own_outputs_;
  }

  /// Whether the network can be enqueued in full while its stream is held. Blocks at first.
  bool can_hold_network() const;

  const Workload& workload() const { return workload_; }
  const Stream& stream() const { return stream_; }

  /// Follows the kernels of the frame that was submitted last.
  const Event& network_free() const { return network_free_; }

 protected:
  /// The kernel's mask of the slot's ready output. Blocks.
  Mask mask_of_ready(int slot) const;

  Outputs own_outputs_;
  std::vector<Outputs> ready_outputs_;

 private:
  const Workload& workload_;
  Stream stream_;
  std::map<int, Stream> other_streams_;  ///< Each runner after the first has its own stream.
  Event network_free_{cudaEventDisableTiming};
  mutable std::optional<bool> can_hold_network_;
};

}  // namespace jx
