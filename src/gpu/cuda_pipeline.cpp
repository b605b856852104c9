#include "gpu/cuda_pipeline.hpp"

#include "core/workload/ring.hpp"
#include "gpu/kernels/network.hpp"

namespace jx {

CudaPipeline::CudaPipeline(const Workload& workload)
    : CudaStages(workload),
      picture_(device_memory(workload.image.rgb.size())),
      planes_(device_memory(picture_.bytes() * sizeof(float))),
      network_logits_(device_memory(workload.shape.logit_count() * sizeof(float))) {
  own_outputs_ = {network_logits_.data()};
  for (int slot = 0; slot < ring_slots(workload.shape.classes); ++slot) {
    slots_.push_back({pinned_memory(picture_.bytes()), device_memory(network_logits_.bytes())});
    copy_image_for_slot(workload.image, slot, slots_.back().picture.as<std::uint8_t>());
    ready_outputs_.push_back({slots_.back().logits.data()});
  }
}

void CudaPipeline::set_network(NetworkSize size) {
  network_.emplace(size, workload().shape, stream().get());
}

SlotResult CudaPipeline::prepare_slot(int slot) {
  const Shape& shape = workload().shape;
  const Buffer& ready = slots_.at(static_cast<std::size_t>(slot)).logits;
  // Even where the user gave logits: this loads every kernel before any is timed.
  upload_frame(slot, stream().get());
  preprocess(stream().get());
  infer(slot, own_outputs_, stream().get());
  Logits logits = workload().logits ? logits_for_slot(*workload().logits, slot)
                                    : Logits{shape.grid, shape.classes,
                                             download<float>(network_logits_, stream().get())};
  copy_and_wait(ready.data(), logits.values.data(), ready.bytes(), stream().get());
  return {std::move(logits), mask_of_ready(slot)};
}

void CudaPipeline::upload_frame(int slot, cudaStream_t stream) const {
  JX_CUDA(cudaMemcpyAsync(picture_.data(), slots_[static_cast<std::size_t>(slot)].picture.data(),
                          picture_.bytes(), cudaMemcpyHostToDevice, stream));
}

void CudaPipeline::preprocess(cudaStream_t stream) const {
  JX_CUDA(launch_normalise(picture_.as<std::uint8_t>(), planes_.as<float>(),
                           extent_of(workload().shape.frame), stream));
}

void CudaPipeline::infer(int slot, const Outputs& to, cudaStream_t stream) const {
  network_.value().enqueue(planes_.as<float>(), static_cast<float*>(to.front()), slot, stream);
}

}  // namespace jx
