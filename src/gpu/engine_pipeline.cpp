#include "gpu/engine_pipeline.hpp"

#include <cstring>

#include "base/os/clock.hpp"

namespace jx {

void EnginePipeline::infer(int /*slot*/, const Outputs& to, cudaStream_t stream) const {
  addresses_.clear();
  for (const Buffer& input : device_inputs()) addresses_.push_back(input.data());
  const auto first = addresses_.insert(addresses_.end(), to.begin(), to.end());
  // The mask's output goes back to its own place among the engine's.
  if (const auto index = workload().mask_index) {
    std::rotate(first, first + 1, first + 1 + static_cast<std::ptrdiff_t>(*index));
  }
  workload().engine->enqueue(addresses_.data(), stream);
}

std::vector<float> EnginePipeline::first_mask_values() {
  const std::vector<std::uint8_t> block = run_plainly(0);
  const Shape& shape = workload().shape;
  if (!shape.has_mask()) return {};
  std::vector<float> values(pieces().front().bytes / bytes_of(shape.form.element));
  to_floats(block.data(), shape.form.element, values.size(), values.data());
  return values;
}

std::optional<std::string> EnginePipeline::why_not_captured() {
  try {
    run_plainly(0);  // An engine's first run may allocate, which a capture forbids.
    const Graph trial(stream().get(), [&] { enqueue_engine(); });
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

EngineTimes EnginePipeline::time_engine(bool as_graph_too) {
  if (!host_) host_ = make_host_tensors();
  EngineTimes times;
  times.alone_us = back_to_back_us([&] { enqueue_engine(); });
  if (as_graph_too) {
    if (!graph_) graph_.emplace(stream().get(), [&] { enqueue_engine(); });
    times.graph_us = back_to_back_us([&] { graph_->launch(stream().get()); });
  }
  times.with_copies_us = with_copies_us();
  time_plain_loop(times);
  return times;
}

EnginePipeline::HostTensors EnginePipeline::make_host_tensors() const {
  const std::size_t bytes = pieces().back().offset + pieces().back().bytes;
  HostTensors host{{}, pageable_memory(bytes), pinned_memory(bytes)};
  for (const Buffer& input : host_inputs(0)) {
    host.pageable_inputs.push_back(pageable_memory(input.bytes()));
    std::memcpy(host.pageable_inputs.back().data(), input.data(), input.bytes());
  }
  return host;
}

void EnginePipeline::download_to(const Buffer& host) const {
  for (const Piece& piece : pieces()) {
    JX_CUDA(cudaMemcpyAsync(host.as<char>() + piece.offset, own_outputs_[piece.output], piece.bytes,
                            cudaMemcpyDeviceToHost, stream().get()));
  }
}

/// The first frame only fills the queue. The result is the GPU's pace or the CPU's, if slower.
double EnginePipeline::back_to_back_us(const std::function<void()>& enqueue) const {
  constexpr int kFrames = 3;
  const Event start;
  const Event end;
  enqueue();
  start.record(stream().get());
  for (int i = 0; i < kFrames; ++i) enqueue();
  end.record(stream().get());
  stream().synchronize();
  return end.us_since(start) / kFrames;
}

double EnginePipeline::with_copies_us() const {
  const Event start;
  const Event end;
  start.record(stream().get());
  upload_frame(0, stream().get());
  enqueue_engine();
  download_to(host_->pinned_outputs);
  end.record(stream().get());
  stream().synchronize();
  return end.us_since(start);
}

void EnginePipeline::time_plain_loop(EngineTimes& times) const {
  const double start_us = now_us();
  for (std::size_t i = 0; i < device_inputs().size(); ++i) {
    JX_CUDA(cudaMemcpyAsync(device_inputs()[i].data(), host_->pageable_inputs[i].data(),
                            device_inputs()[i].bytes(), cudaMemcpyHostToDevice, stream().get()));
  }
  const double uploaded_us = now_us();
  enqueue_engine();
  const double enqueued_us = now_us();
  download_to(host_->pageable_outputs);
  stream().synchronize();
  const double end_us = now_us();
  times.timer_us = end_us - start_us;
  times.upload_us = uploaded_us - start_us;
  times.enqueue_us = enqueued_us - uploaded_us;
  times.download_us = end_us - enqueued_us;
}

}  // namespace jx
