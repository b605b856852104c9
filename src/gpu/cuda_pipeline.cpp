#include "gpu/cuda_pipeline.hpp"

#include "gpu/cuda_lane.hpp"
#include "kernels/network.hpp"
#include "kernels/postprocess.hpp"
#include "stats/summary.hpp"
#include "timeline/strategy_info.hpp"
#include "workload/ring.hpp"

namespace jx {

CudaPipeline::CudaPipeline(const Workload& workload)
    : workload_(workload),
      picture_(device_memory(workload.image.rgb.size())),
      planes_(device_memory(picture_.bytes() * sizeof(float))),
      network_logits_(device_memory(workload.shape.logit_count() * sizeof(float))) {
  for (int slot = 0; slot < ring_slots(workload.shape.classes); ++slot) {
    slots_.push_back({pinned_memory(picture_.bytes()), device_memory(network_logits_.bytes())});
    copy_image_for_slot(workload.image, slot, slots_.back().picture.as<std::uint8_t>());
  }
}

void CudaPipeline::set_network(NetworkSize size) {
  network_.emplace(size, workload_.shape, stream_.get());
}

double CudaPipeline::time_inference_us() {
  constexpr int kRepeats = 3;
  upload_frame(0);
  preprocess();
  infer(0);
  const Event start;
  const Event end;
  std::vector<double> times_us;
  for (int i = 0; i < kRepeats; ++i) {
    start.record(stream_.get());
    infer(0);
    end.record(stream_.get());
    stream_.synchronize();
    times_us.push_back(end.us_since(start));
  }
  return median(times_us);
}

SlotResult CudaPipeline::prepare_slot(int slot) {
  const Shape& shape = workload_.shape;
  const Buffer& ready = slots_.at(static_cast<std::size_t>(slot)).logits;
  // Even where the user gave logits: this loads every kernel before any is timed.
  upload_frame(slot);
  preprocess();
  infer(slot);
  Logits logits = workload_.logits ? logits_for_slot(*workload_.logits, slot)
                                   : Logits{shape.grid, shape.classes,
                                            download<float>(network_logits_, stream_.get())};
  copy_and_wait(ready.data(), logits.values.data(), ready.bytes(), stream_.get());
  const Buffer mask = device_memory(shape.frame.area());
  postprocess(ready.as<float>(), mask.data());
  return {std::move(logits), download<std::uint8_t>(mask, stream_.get())};
}

std::unique_ptr<Lane> CudaPipeline::open(const std::string& strategy) {
  return open(make_strategy(strategy, workload_.shape.frame.area()),
              find_strategy(strategy).crossing != Crossing::None);
}

std::unique_ptr<Lane> CudaPipeline::open(std::unique_ptr<Strategy> strategy, bool transfers) {
  return std::make_unique<CudaLane>(*this, std::move(strategy), transfers);
}

void CudaPipeline::upload_frame(int slot) const {
  JX_CUDA(cudaMemcpyAsync(picture_.data(), slots_[static_cast<std::size_t>(slot)].picture.data(),
                          picture_.bytes(), cudaMemcpyHostToDevice, stream_.get()));
}

void CudaPipeline::preprocess() const {
  JX_CUDA(launch_normalise(picture_.as<std::uint8_t>(), planes_.as<float>(),
                           extent_of(workload_.shape.frame), stream_.get()));
}

void CudaPipeline::infer(int slot) const {
  network_.value().enqueue(planes_.as<float>(), network_logits_.as<float>(), slot, stream_.get());
}

void CudaPipeline::postprocess(const float* logits, void* mask) const {
  const Shape& shape = workload_.shape;
  JX_CUDA(launch_upsample_argmax(logits, extent_of(shape.grid), shape.classes,
                                 static_cast<std::uint8_t*>(mask), extent_of(shape.frame),
                                 stream_.get()));
}

const float* CudaPipeline::ready_logits(int slot) const {
  return slots_[static_cast<std::size_t>(slot)].logits.as<float>();
}

const float* CudaPipeline::frame_logits(int slot) const {
  return workload_.logits || workload_.skips_inference ? ready_logits(slot)
                                                       : network_logits_.as<float>();
}

}  // namespace jx
