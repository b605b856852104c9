#include "gpu/cuda_stages.hpp"

#include "base/stats/summary.hpp"
#include "core/workload/buffer_layout.hpp"
#include "gpu/cuda_frame_runner.hpp"
#include "gpu/stream_gate.hpp"

namespace jx {

double CudaStages::time_inference_us() {
  constexpr int kRepeats = 3;
  upload_frame(0, stream_.get());
  preprocess(stream_.get());
  infer(0, own_outputs_, stream_.get());
  const Event start;
  const Event end;
  std::vector<double> times_us;
  for (int i = 0; i < kRepeats; ++i) {
    start.record(stream_.get());
    infer(0, own_outputs_, stream_.get());
    end.record(stream_.get());
    stream_.synchronize();
    times_us.push_back(end.us_since(start));
  }
  return median(times_us);
}

std::unique_ptr<FrameRunner> CudaStages::open(const Route& route, int runner_index) {
  return open(route, runner_index,
              make_strategy(route.strategy, buffer_bytes(route.payload, workload_.shape)),
              find_strategy(route.strategy).crossing);
}

std::unique_ptr<FrameRunner> CudaStages::open(const Route& route, int runner_index,
                                              std::unique_ptr<Strategy> strategy,
                                              Crossing crossing) {
  const Stream& stream =
      runner_index == 0 ? stream_ : other_streams_.try_emplace(runner_index).first->second;
  return std::make_unique<CudaFrameRunner>(*this, route, std::move(strategy), crossing,
                                           stream.get());
}

bool CudaStages::can_hold_network() const {
  if (can_hold_network_) return *can_hold_network_;
  StreamGate gate;
  const Event opened;
  gate.close(stream_.get());
  opened.record(stream_.get());
  infer(0, own_outputs_, stream_.get());
  can_hold_network_ = !opened.has_happened();
  gate.open();
  stream_.synchronize();
  return *can_hold_network_;
}

Mask CudaStages::mask_of_ready(int slot) const {
  const Buffer mask = device_memory(workload_.shape.frame.area());
  const PayloadWriter writer(Payload::Uint8, Postprocess::Fused, workload_.shape);
  writer.enqueue(ready_outputs(slot).front(), mask.data(), stream_.get());
  return download<std::uint8_t>(mask, stream_.get());
}

}  // namespace jx
