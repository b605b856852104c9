#include "gpu/loop_pipeline.hpp"

#include "core/workload/pattern.hpp"
#include "core/workload/ring.hpp"
#include "gpu/kernels/bytes.hpp"

namespace jx {

void LoopPipeline::set_network(NetworkSize size) {
  // Only the network's time matters here, so its picture is small and blank.
  const Shape shape{{256, 128}, {32, 16}, kMaxRingSlots};
  planes_ = upload(std::vector<float>(3 * shape.frame.area()), stream().get());
  logits_ = device_memory(shape.logit_count() * sizeof(float));
  network_.emplace(size, shape, stream().get());
}

void LoopPipeline::infer(int slot, const Outputs& to, cudaStream_t stream) const {
  network_.value().enqueue(planes_.as<float>(), logits_.as<float>(), slot, stream);
  for (const Piece& piece : pieces()) {
    const auto seed =
        static_cast<unsigned>(kMaxRingSlots * piece.output) + static_cast<unsigned>(slot);
    JX_CUDA(launch_fill_pattern(to[piece.output], piece.bytes, seed + 1, kPatternStep, stream));
  }
}

}  // namespace jx
