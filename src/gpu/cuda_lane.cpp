#include "gpu/cuda_lane.hpp"

#include "cuda/event_clock.hpp"
#include "os/clock.hpp"

namespace jx {

CudaLane::CudaLane(const CudaPipeline& pipeline, std::unique_ptr<Strategy> strategy, bool transfers)
    : pipeline_(pipeline),
      stream_(pipeline.stream().get()),
      strategy_(std::move(strategy)),
      transfers_(transfers) {
  timings_.reserve(boundaries_.size());
}

CudaLane::~CudaLane() {
  cudaStreamSynchronize(stream_);  // after an error, a kernel may still hold the buffer
}

const std::uint8_t* CudaLane::deliver(int slot) {
  postprocess(pipeline_.ready_logits(slot));
  strategy_->transfer(stream_);
  strategy_->wait(stream_);
  return mask();
}

const std::uint8_t* CudaLane::run_stages(int slot, bool sync_before_transfer) {
  timings_.clear();
  const auto enqueue = [&](Stage stage, auto calls) {
    const double start_us = now_us();
    calls();
    timings_.push_back({stage, {start_us, now_us()}, std::nullopt});
    boundaries_[timings_.size()].record(stream_);
  };
  boundaries_[0].record(stream_);
  enqueue(Stage::Upload, [&] { pipeline_.upload_frame(slot); });
  enqueue(Stage::Preprocess, [&] { pipeline_.preprocess(); });
  if (!pipeline_.workload().skips_inference) {
    enqueue(Stage::Inference, [&] { pipeline_.infer(slot); });
  }
  enqueue(Stage::Postprocess, [&] { postprocess(pipeline_.frame_logits(slot)); });
  if (sync_before_transfer) pipeline_.stream().synchronize();
  enqueue(Stage::Transfer, [&] { strategy_->transfer(stream_); });
  strategy_->wait(stream_);
  timings_.back().host.end_us = now_us();  // the blocking call is the transfer and its wait
  return mask();
}

std::vector<StageTiming> CudaLane::stage_timings() {
  pipeline_.stream().synchronize();
  const EventClock clock(stream_);
  std::vector<StageTiming> timings = timings_;
  for (std::size_t i = 0; i < timings.size(); ++i) {
    if (timings[i].stage == Stage::Transfer && !transfers_) continue;
    timings[i].gpu = Span{clock.host_us(boundaries_[i]), clock.host_us(boundaries_[i + 1])};
  }
  return timings;
}

Mask CudaLane::settled_mask() {
  JX_CUDA(cudaDeviceSynchronize());
  return {mask(), mask() + pipeline_.workload().shape.frame.area()};
}

void CudaLane::postprocess(const float* logits) {
  strategy_->before_kernel(stream_);
  pipeline_.postprocess(logits, strategy_->gpu_address());
}

const std::uint8_t* CudaLane::mask() const {
  return static_cast<const std::uint8_t*>(strategy_->cpu_address());
}

}  // namespace jx
