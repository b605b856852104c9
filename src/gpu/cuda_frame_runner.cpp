#include "gpu/cuda_frame_runner.hpp"

#include "base/os/clock.hpp"
#include "core/workload/mask_maker.hpp"
#include "core/workload/run_length.hpp"
#include "gpu/cuda/event_clock.hpp"

namespace jx {

CudaFrameRunner::CudaFrameRunner(const CudaPipeline& pipeline, const Route& route,
                                 std::unique_ptr<Strategy> strategy, Crossing crossing,
                                 cudaStream_t stream)
    : pipeline_(pipeline),
      route_(route),
      crossing_(crossing),
      stream_(stream),
      strategy_(std::move(strategy)),
      writer_(route.payload, route.postprocess, pipeline.workload().shape),
      first_part_bytes_(route.payload == Payload::Rle
                            ? CodedMask::first_part(pipeline.workload().shape.frame.area())
                            : payload_capacity(route.payload, pipeline.workload().shape)),
      copies_logits_(route.payload == Payload::Coarse && is_copy(crossing)) {
  timings_.reserve(boundaries_.size());
}

CudaFrameRunner::~CudaFrameRunner() {
  cudaStreamSynchronize(stream_);  // after an error, a kernel may still hold the buffer
}

template <class Work>
void CudaFrameRunner::enqueue_or_replay(Graphs& graphs, int slot, Work work) {
  if (!route_.graph) {
    work();
    return;
  }
  std::optional<Graph>& graph = graphs[static_cast<std::size_t>(slot)];
  if (!graph) graph.emplace(stream_, work);
  graph->launch(stream_);
}

template <class Kernels>
const void* CudaFrameRunner::finish(Graphs& graphs, int slot, const float* logits,
                                    Kernels kernels) {
  enqueue_or_replay(graphs, slot, [&] {
    kernels();
    if (crossing_ == Crossing::Copy) transfer(logits);
  });
  if (crossing_ != Crossing::Copy) transfer(logits);
  return wait();
}

const void* CudaFrameRunner::deliver(int slot) {
  const float* logits = pipeline_.ready_logits(slot);
  if (copies_logits_) {  // A single copy leaves nothing to make a graph of.
    transfer(logits);
    return wait();
  }
  strategy_->before_kernel(stream_);
  return finish(short_graphs_, slot, logits, [&] { postprocess(logits); });
}

const void* CudaFrameRunner::run_frame(int slot) {
  const float* logits = pipeline_.frame_logits(slot);
  if (route_.graph) strategy_->before_kernel(stream_);
  return finish(whole_graphs_, slot, logits, [&] {
    compute_logits(slot);
    if (!route_.graph) strategy_->before_kernel(stream_);
    postprocess(logits);
  });
}

const void* CudaFrameRunner::run_stages(int slot, bool sync_before_transfer) {
  const float* logits = pipeline_.frame_logits(slot);
  timings_.clear();
  const auto enqueue = [&](Stage stage, auto calls) {
    const double start_us = now_us();
    calls();
    timings_.push_back({stage, {start_us, now_us()}, std::nullopt});
    boundaries_[timings_.size()].record(stream_);
  };
  boundaries_[0].record(stream_);
  if (route_.graph) {
    enqueue(Stage::Graph, [&] {
      strategy_->before_kernel(stream_);
      enqueue_or_replay(staged_graphs_, slot, [&] {
        compute_logits(slot);
        postprocess(logits);
      });
    });
  } else {
    enqueue(Stage::Upload, [&] { pipeline_.upload_frame(slot, stream_); });
    enqueue(Stage::Preprocess, [&] { pipeline_.preprocess(stream_); });
    if (!pipeline_.workload().skips_inference) {
      enqueue(Stage::Inference, [&] { pipeline_.infer(slot, stream_); });
    }
    if (!copies_logits_) {
      enqueue(Stage::Postprocess, [&] {
        strategy_->before_kernel(stream_);
        postprocess(logits);
      });
    }
  }
  if (sync_before_transfer) JX_CUDA(cudaStreamSynchronize(stream_));
  enqueue(Stage::Transfer, [&] { transfer(logits); });
  const void* payload = wait(&boundaries_[timings_.size()]);
  timings_.back().host.end_us = now_us();  // the blocking call is the transfer and its wait
  return payload;
}

std::vector<StageTiming> CudaFrameRunner::stage_timings() {
  JX_CUDA(cudaStreamSynchronize(stream_));
  const EventClock clock(stream_);
  std::vector<StageTiming> timings = timings_;
  for (std::size_t i = 0; i < timings.size(); ++i) {
    if (timings[i].stage == Stage::Transfer && crossing_ == Crossing::None) continue;
    timings[i].gpu = Span{clock.host_us(boundaries_[i]), clock.host_us(boundaries_[i + 1])};
  }
  return timings;
}

void CudaFrameRunner::prepare_to_submit() {
  for (int slot = 0; route_.graph && slot < ring_slots(pipeline_.workload().shape.classes);
       ++slot) {
    submitted_graphs_[static_cast<std::size_t>(slot)].emplace(stream_,
                                                              [&] { compute_payload(slot); });
  }
}

void CudaFrameRunner::submit(int slot) {
  strategy_->before_kernel(stream_);
  // Frames share the network's memory, so their kernels take turns and only the transfer overlaps.
  JX_CUDA(cudaStreamWaitEvent(stream_, pipeline_.network_free().get(), 0));
  enqueue_or_replay(submitted_graphs_, slot, [&] { compute_payload(slot); });
  pipeline_.network_free().record(stream_);
  // A copy to pageable memory blocks, so it is left until the next frames have been submitted.
  if (crossing_ != Crossing::StagedCopy) strategy_->transfer(stream_, first_part_bytes_);
}

const void* CudaFrameRunner::collect() {
  if (crossing_ == Crossing::StagedCopy) strategy_->transfer(stream_, first_part_bytes_);
  return wait();
}

const void* CudaFrameRunner::payload_when_idle() {
  JX_CUDA(cudaDeviceSynchronize());
  return strategy_->cpu_address();
}

void CudaFrameRunner::compute_logits(int slot) const {
  pipeline_.upload_frame(slot, stream_);
  pipeline_.preprocess(stream_);
  if (!pipeline_.workload().skips_inference) pipeline_.infer(slot, stream_);
}

/// Even logits go to the runner's own buffer, since the next frame writes over the network's.
void CudaFrameRunner::compute_payload(int slot) const {
  compute_logits(slot);
  writer_.enqueue(pipeline_.frame_logits(slot), strategy_->gpu_address(), stream_);
}

void CudaFrameRunner::postprocess(const float* logits) const {
  if (!copies_logits_) writer_.enqueue(logits, strategy_->gpu_address(), stream_);
}

void CudaFrameRunner::transfer(const float* logits) {
  if (copies_logits_) {
    JX_CUDA(cudaMemcpyAsync(strategy_->cpu_address(), logits, first_part_bytes_,
                            cudaMemcpyDeviceToHost, stream_));
  } else {
    strategy_->transfer(stream_, first_part_bytes_);
  }
}

const void* CudaFrameRunner::wait(Event* transfer_end) {
  strategy_->wait(stream_);
  const void* payload = strategy_->cpu_address();
  if (route_.payload != Payload::Rle || crossing_ == Crossing::None) return payload;
  const std::size_t bytes = CodedMask(payload, pipeline_.workload().shape.frame.area()).bytes();
  // An attach has handed over the whole allocation already.
  if (bytes > first_part_bytes_ && !find_strategy(route_.strategy).attaches()) {
    strategy_->transfer(stream_, bytes);
    if (transfer_end != nullptr) transfer_end->record(stream_);
    strategy_->wait(stream_);
  }
  return payload;
}

}  // namespace jx
