#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "timeline/device_traits.hpp"
#include "timeline/stage.hpp"
#include "workload/network.hpp"
#include "workload/shape.hpp"

namespace jx {

// What the benchmark needs from a GPU, a frame at a time. src/gpu implements it.

struct Workload {
  Shape shape;
  Image image;
  std::optional<Logits> logits;  ///< The user's own. The network still runs, for its time.
  bool skips_inference = false;
};

/// One strategy with its buffers allocated. A mask that it returns is valid until its next frame.
class Lane {
 public:
  virtual ~Lane() = default;

  /// A short frame: from the slot's ready logits to a mask that the CPU may read. Blocks.
  virtual const std::uint8_t* deliver(int slot) = 0;

  /// A whole frame, from upload to the same point. Blocks.
  virtual const std::uint8_t* run_stages(int slot, bool sync_before_transfer) = 0;

  /// The last whole frame's stages, on now_us()'s clock. Blocks, so call it outside timed spans.
  virtual std::vector<StageTiming> stage_timings() = 0;

  /// The last mask once the whole GPU is idle, to tell an early read from a wrong result. Blocks.
  virtual Mask settled_mask() = 0;
};

/// A slot's logits and the kernel's mask of them, fetched by plain blocking copies.
struct SlotResult {
  Logits logits;
  Mask mask;
};

class Pipeline {
 public:
  virtual ~Pipeline() = default;

  virtual void set_network(NetworkSize size) = 0;

  /// The network's time by CUDA events, warm. Blocks.
  virtual double time_inference_us() = 0;

  /// Makes the slot's logits ready for short frames. Blocks.
  virtual SlotResult prepare_slot(int slot) = 0;

  /// Only one lane is open at a time. On a Jetson, live managed memory adds cache upkeep to every
  /// launch and sync, which would be billed to the other strategies.
  virtual std::unique_ptr<Lane> open(const std::string& strategy) = 0;
};

}  // namespace jx
