#include "gpu/cuda_frame_runner.hpp"

#include <cstring>

#include "base/os/clock.hpp"
#include "core/workload/run_length.hpp"
#include "gpu/cuda/event_clock.hpp"
#include "gpu/kernels/bytes.hpp"

namespace jx {
namespace {

std::size_t first_part_of(Payload payload, const Shape& shape) {
  return is_coded(payload) ? CodedMask::first_part(shape.frame.area())
                           : payload_capacity(payload, shape);
}

void* offset_by(void* address, const Piece& piece) {
  return static_cast<char*>(address) + piece.offset;
}

}  // namespace

CudaFrameRunner::CudaFrameRunner(const CudaStages& pipeline, const Route& route,
                                 std::unique_ptr<Strategy> strategy, Crossing crossing,
                                 cudaStream_t stream)
    : pipeline_(pipeline),
      route_(route),
      crossing_(crossing),
      stream_(stream),
      strategy_(std::move(strategy)),
      writer_(route.payload, route.postprocess, pipeline.workload().shape),
      pieces_(unprocessed_pieces(route.payload, pipeline.workload().shape)),
      first_part_bytes_(pieces_.empty() ? first_part_of(route.payload, pipeline.workload().shape)
                                        : buffer_bytes(route.payload, pipeline.workload().shape)),
      gathers_(!is_copy(crossing) && !route.bound) {
  timings_.reserve(boundaries_.size());
  if (!route.bound) return;
  std::memset(strategy_->cpu_address(), 0, first_part_bytes_);  // as the plain run's memory was
  for (const Piece& piece : pieces_) bound_.push_back(offset_by(strategy_->gpu_address(), piece));
  if (pipeline.can_hold_network()) gate_.emplace();
}

CudaFrameRunner::~CudaFrameRunner() {
  if (gate_) gate_->open();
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
const void* CudaFrameRunner::finish(Graphs& graphs, int slot, const Outputs& outputs,
                                    Kernels kernels) {
  enqueue_or_replay(graphs, slot, [&] {
    kernels();
    if (crossing_ == Crossing::Copy) transfer(outputs);
  });
  if (crossing_ != Crossing::Copy) transfer(outputs);
  return wait();
}

double CudaFrameRunner::start_network(std::optional<Graph>& graph, int slot, const Outputs& to) {
  const auto network = [&] { pipeline_.infer(slot, to, stream_); };
  if (route_.graph && !graph) graph.emplace(stream_, network);
  pipeline_.upload_frame(slot, stream_);
  JX_CUDA(cudaStreamSynchronize(stream_));
  if (gate_) gate_->close(stream_);
  const double start_us = now_us();
  if (graph) {
    graph->launch(stream_);
  } else {
    network();
  }
  return gate_ ? 0 : now_us() - start_us;
}

// Other short frames start when the CPU has seen the outputs ready in device memory. A bound frame
// has no such moment, so the same frame is first run into device memory, to tell when it would be.
LeadIn CudaFrameRunner::lead_in(int slot) {
  if (!route_.bound) return {};
  const double cpu_start_us = process_cpu_us();
  const auto until_idle_us = [&](auto start) {
    const double start_us = now_us();
    start();
    JX_CUDA(cudaStreamSynchronize(stream_));
    return now_us() - start_us;
  };
  // A stand-in network depends on the slot, so its graphs last for one frame.
  if (pipeline_.workload().engine == nullptr) {
    plain_network_.reset();
    bound_network_.reset();
  }
  LeadIn lead;
  lead.us = start_network(plain_network_, slot, pipeline_.own_outputs());
  const double wait_cpu_start_us = process_cpu_us();
  lead.us += until_idle_us([&] {
    if (gate_) gate_->open();
  });
  lead.cpu_us = process_cpu_us() - wait_cpu_start_us;  // deliver waits as long again
  if (crossing_ == Crossing::Handover) {
    const double handing_back_us = until_idle_us([&] { strategy_->before_kernel(stream_); });
    lead = {lead.us - handing_back_us, lead.cpu_us - handing_back_us};
  }
  lead.us -= start_network(bound_network_, slot, bound_);
  lead.cpu_us += process_cpu_us() - cpu_start_us;
  return lead;
}

const void* CudaFrameRunner::deliver(int slot) {
  const Outputs& outputs = pipeline_.ready_outputs(slot);
  if (gate_) gate_->open();
  // With no kernel left to launch, there is nothing to make a graph of.
  if (is_unprocessed(route_.payload) && !gathers_) {
    transfer(outputs);
    return wait();
  }
  strategy_->before_kernel(stream_);
  return finish(short_graphs_, slot, outputs, [&] { postprocess(outputs, gathers_); });
}

const void* CudaFrameRunner::run_frame(int slot) {
  const Outputs& outputs = pipeline_.frame_outputs(slot);
  const bool hands_back_first = route_.graph || route_.bound;
  if (hands_back_first) strategy_->before_kernel(stream_);
  return finish(whole_graphs_, slot, outputs, [&] {
    compute_outputs(slot);
    if (!hands_back_first) strategy_->before_kernel(stream_);
    postprocess(outputs, gathers_);
  });
}

const void* CudaFrameRunner::run_stages(int slot, bool sync_before_transfer) {
  const Outputs& outputs = pipeline_.frame_outputs(slot);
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
        compute_outputs(slot);
        postprocess(outputs, gathers_);
      });
    });
  } else {
    enqueue(Stage::Upload, [&] { pipeline_.upload_frame(slot, stream_); });
    if (!pipeline_.workload().has_tensors) {
      enqueue(Stage::Preprocess, [&] { pipeline_.preprocess(stream_); });
    }
    if (!pipeline_.workload().skips_inference) {
      enqueue(Stage::Inference, [&] {
        if (route_.bound) strategy_->before_kernel(stream_);
        infer(slot);
      });
    }
    if (gathers_ || !is_unprocessed(route_.payload)) {
      enqueue(Stage::Postprocess, [&] {
        strategy_->before_kernel(stream_);
        postprocess(outputs, gathers_);
      });
    }
  }
  if (sync_before_transfer) JX_CUDA(cudaStreamSynchronize(stream_));
  enqueue(Stage::Transfer, [&] { transfer(outputs); });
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

void CudaFrameRunner::infer(int slot) const {
  pipeline_.infer(slot, route_.bound ? bound_ : pipeline_.own_outputs(), stream_);
}

void CudaFrameRunner::compute_outputs(int slot) const {
  pipeline_.upload_frame(slot, stream_);
  pipeline_.preprocess(stream_);
  if (!pipeline_.workload().skips_inference) infer(slot);
}

/// Every output goes to the runner's own buffer, since the next frame writes over the network's.
void CudaFrameRunner::compute_payload(int slot) const {
  compute_outputs(slot);
  postprocess(pipeline_.frame_outputs(slot), !route_.bound);
}

void CudaFrameRunner::postprocess(const Outputs& outputs, bool gathers) const {
  void* buffer = strategy_->gpu_address();
  if (!is_unprocessed(route_.payload)) writer_.enqueue(outputs.front(), buffer, stream_);
  for (const Piece& piece : pieces_) {
    if (!gathers || piece.bytes == 0) continue;
    JX_CUDA(launch_copy(outputs[piece.output], offset_by(buffer, piece), piece.bytes, stream_));
  }
}

/// A strategy that copies takes each piece from where it lies.
void CudaFrameRunner::transfer(const Outputs& outputs) {
  if (pieces_.empty() || !is_copy(crossing_)) {
    strategy_->transfer(stream_, first_part_bytes_);
    return;
  }
  if (!is_unprocessed(route_.payload)) {
    strategy_->transfer(stream_, payload_capacity(route_.payload, pipeline_.workload().shape));
  }
  for (const Piece& piece : pieces_) {
    JX_CUDA(cudaMemcpyAsync(offset_by(strategy_->cpu_address(), piece), outputs[piece.output],
                            piece.bytes, cudaMemcpyDeviceToHost, stream_));
  }
}

const void* CudaFrameRunner::wait(Event* transfer_end) {
  strategy_->wait(stream_);
  const void* payload = strategy_->cpu_address();
  if (!is_coded(route_.payload) || crossing_ == Crossing::None) return payload;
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
