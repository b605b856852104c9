#pragma once

#include <array>

#include "core/workload/ring.hpp"
#include "gpu/cuda/graph.hpp"
#include "gpu/cuda_pipeline.hpp"
#include "gpu/payload_writer.hpp"

namespace jx {

/// Runs a CudaPipeline's frames along one route. The pipeline must outlive the runner.
///
/// A graph holds the upload and the kernels. A copy to pinned memory joins them unless an event
/// must stand between. Attaches, prefetches and copies that block are always ordinary calls.
class CudaFrameRunner : public FrameRunner {
 public:
  /// `crossing` is that of `strategy`, which stands in for the route's.
  CudaFrameRunner(const CudaPipeline& pipeline, const Route& route,
                  std::unique_ptr<Strategy> strategy, Crossing crossing, cudaStream_t stream);
  ~CudaFrameRunner() override;

  const void* deliver(int slot) override;
  const void* run_frame(int slot) override;
  const void* run_stages(int slot, bool sync_before_transfer) override;
  std::vector<StageTiming> stage_timings() override;
  void prepare_to_submit() override;
  void submit(int slot) override;
  const void* collect() override;
  const void* payload_when_idle() override;

 private:
  using Graphs = std::array<std::optional<Graph>, kMaxRingSlots>;

  /// Enqueues `work` as it is, or as the slot's graph, which its first use captures.
  template <class Work>
  void enqueue_or_replay(Graphs& graphs, int slot, Work work);

  /// Runs `kernels`, which end by post-processing `logits`, and then the transfer. Blocks.
  template <class Kernels>
  const void* finish(Graphs& graphs, int slot, const float* logits, Kernels kernels);

  void compute_logits(int slot) const;
  void compute_payload(int slot) const;
  void postprocess(const float* logits) const;
  void transfer(const float* logits);
  const void* wait(Event* transfer_end = nullptr);

  const CudaPipeline& pipeline_;
  Route route_;
  Crossing crossing_;
  cudaStream_t stream_;
  std::unique_ptr<Strategy> strategy_;
  PayloadWriter writer_;
  std::size_t first_part_bytes_;  ///< The whole payload, unless its size is only in its header.
  bool copies_logits_;            ///< Logits are then copied from where they lie, with no kernel.
  Graphs short_graphs_;
  Graphs whole_graphs_;
  Graphs staged_graphs_;
  Graphs submitted_graphs_;
  std::vector<StageTiming> timings_;
  std::array<Event, 6> boundaries_;  ///< Stage i of timings_ runs between events i and i + 1.
};

}  // namespace jx
