#pragma once

#include <map>

#include "commands/bench/pipeline.hpp"
#include "gpu/cuda/stream.hpp"
#include "gpu/stand_in_network.hpp"
#include "gpu/strategies/strategy.hpp"

namespace jx {

/// The mask pipeline on the current device. Each frame stays in one stream.
class CudaPipeline : public Pipeline {
 public:
  explicit CudaPipeline(const Workload& workload);

  void set_network(NetworkSize size) override;
  double time_inference_us() override;
  SlotResult prepare_slot(int slot) override;
  std::unique_ptr<FrameRunner> open(const Route& route, int runner_index) override;

  /// Opens a runner for any strategy, listed or not.
  std::unique_ptr<FrameRunner> open(const Route& route, int runner_index,
                                    std::unique_ptr<Strategy> strategy, Crossing crossing);

  // A FrameRunner puts these stages together. No stage blocks.
  void upload_frame(int slot, cudaStream_t stream) const;
  void preprocess(cudaStream_t stream) const;
  void infer(int slot, cudaStream_t stream) const;

  /// The logits that prepare_slot made ready.
  const float* ready_logits(int slot) const;

  /// What post-processing reads in a whole frame: the network's output, unless the network is
  /// skipped or the user gave logits.
  const float* frame_logits(int slot) const;

  const Workload& workload() const { return workload_; }
  const Stream& stream() const { return stream_; }

  /// Follows the kernels of the frame that was submitted last.
  const Event& network_free() const { return network_free_; }

 private:
  struct Slot {
    Buffer picture;  ///< Pinned, as a camera's frame is.
    Buffer logits;
  };

  const Workload& workload_;
  Stream stream_;
  std::map<int, Stream> other_streams_;  ///< Each runner after the first has its own stream.
  Event network_free_{cudaEventDisableTiming};
  std::vector<Slot> slots_;
  Buffer picture_;
  Buffer planes_;
  Buffer network_logits_;
  std::optional<StandInNetwork> network_;
};

}  // namespace jx
