#pragma once

#include "cuda/stream.hpp"
#include "gpu/stand_in_network.hpp"
#include "measure/pipeline.hpp"
#include "strategies/strategy.hpp"

namespace jx {

/// The mask pipeline on the current device, all in one stream.
class CudaPipeline : public Pipeline {
 public:
  explicit CudaPipeline(const Workload& workload);

  void set_network(NetworkSize size) override;
  double time_inference_us() override;
  SlotResult prepare_slot(int slot) override;
  std::unique_ptr<Lane> open(const std::string& strategy) override;

  /// A lane for any strategy, listed or not.
  std::unique_ptr<Lane> open(std::unique_ptr<Strategy> strategy, bool transfers);

  // The stages, for a lane to put together. None blocks.
  void upload_frame(int slot) const;
  void preprocess() const;
  void infer(int slot) const;
  void postprocess(const float* logits, void* mask) const;

  /// The logits that prepare_slot made ready.
  const float* ready_logits(int slot) const;

  /// What post-processing reads in a whole frame: the network's output, unless the network is
  /// skipped or the user gave logits.
  const float* frame_logits(int slot) const;

  const Workload& workload() const { return workload_; }
  const Stream& stream() const { return stream_; }

 private:
  struct Slot {
    Buffer picture;  ///< Pinned, as a camera's frame is.
    Buffer logits;
  };

  const Workload& workload_;
  Stream stream_;
  std::vector<Slot> slots_;
  Buffer picture_;
  Buffer planes_;
  Buffer network_logits_;
  std::optional<StandInNetwork> network_;
};

}  // namespace jx
