#include "gpu/cuda_pipeline.hpp"

#include "base/stats/summary.hpp"
#include "core/workload/mask_maker.hpp"
#include "core/workload/ring.hpp"
#include "gpu/cuda_frame_runner.hpp"
#include "gpu/kernels/network.hpp"
#include "gpu/kernels/postprocess.hpp"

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
  upload_frame(0, stream_.get());
  preprocess(stream_.get());
  infer(0, stream_.get());
  const Event start;
  const Event end;
  std::vector<double> times_us;
  for (int i = 0; i < kRepeats; ++i) {
    start.record(stream_.get());
    infer(0, stream_.get());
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
  upload_frame(slot, stream_.get());
  preprocess(stream_.get());
  infer(slot, stream_.get());
  Logits logits = workload_.logits ? logits_for_slot(*workload_.logits, slot)
                                   : Logits{shape.grid, shape.classes,
                                            download<float>(network_logits_, stream_.get())};
  copy_and_wait(ready.data(), logits.values.data(), ready.bytes(), stream_.get());
  const Buffer mask = device_memory(shape.frame.area());
  JX_CUDA(launch_upsample_argmax(upsampling_of(ready.as<float>(), shape), mask.as<std::uint8_t>(),
                                 stream_.get()));
  return {std::move(logits), download<std::uint8_t>(mask, stream_.get())};
}

std::unique_ptr<FrameRunner> CudaPipeline::open(const Route& route, int runner_index) {
  return open(route, runner_index,
              make_strategy(route.strategy, payload_capacity(route.payload, workload_.shape)),
              find_strategy(route.strategy).crossing);
}

std::unique_ptr<FrameRunner> CudaPipeline::open(const Route& route, int runner_index,
                                                std::unique_ptr<Strategy> strategy,
                                                Crossing crossing) {
  const Stream& stream =
      runner_index == 0 ? stream_ : other_streams_.try_emplace(runner_index).first->second;
  return std::make_unique<CudaFrameRunner>(*this, route, std::move(strategy), crossing,
                                           stream.get());
}

void CudaPipeline::upload_frame(int slot, cudaStream_t stream) const {
  JX_CUDA(cudaMemcpyAsync(picture_.data(), slots_[static_cast<std::size_t>(slot)].picture.data(),
                          picture_.bytes(), cudaMemcpyHostToDevice, stream));
}

void CudaPipeline::preprocess(cudaStream_t stream) const {
  JX_CUDA(launch_normalise(picture_.as<std::uint8_t>(), planes_.as<float>(),
                           extent_of(workload_.shape.frame), stream));
}

void CudaPipeline::infer(int slot, cudaStream_t stream) const {
  network_.value().enqueue(planes_.as<float>(), network_logits_.as<float>(), slot, stream);
}

const float* CudaPipeline::ready_logits(int slot) const {
  return slots_[static_cast<std::size_t>(slot)].logits.as<float>();
}

const float* CudaPipeline::frame_logits(int slot) const {
  return workload_.logits || workload_.skips_inference ? ready_logits(slot)
                                                       : network_logits_.as<float>();
}

}  // namespace jx
