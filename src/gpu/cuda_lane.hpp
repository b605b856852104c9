#pragma once

#include <array>

#include "gpu/cuda_pipeline.hpp"

namespace jx {

/// Frames of a CudaPipeline, which must outlive it, through one strategy.
class CudaLane : public Lane {
 public:
  /// `transfers` says whether the strategy's transfer puts anything in the stream.
  CudaLane(const CudaPipeline& pipeline, std::unique_ptr<Strategy> strategy, bool transfers);
  CudaLane(const CudaLane&) = delete;
  CudaLane& operator=(const CudaLane&) = delete;
  ~CudaLane() override;

  const std::uint8_t* deliver(int slot) override;
  const std::uint8_t* run_stages(int slot, bool sync_before_transfer) override;
  std::vector<StageTiming> stage_timings() override;
  Mask settled_mask() override;

 private:
  void postprocess(const float* logits);
  const std::uint8_t* mask() const;

  const CudaPipeline& pipeline_;
  cudaStream_t stream_;
  std::unique_ptr<Strategy> strategy_;
  bool transfers_;
  std::vector<StageTiming> timings_;
  std::array<Event, 6> boundaries_;  ///< Stage i of timings_ runs between events i and i + 1.
};

}  // namespace jx
