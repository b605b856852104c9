#pragma once

#include <array>

#include "core/workload/buffer_layout.hpp"
#include "core/workload/ring.hpp"
#include "gpu/cuda/graph.hpp"
#include "gpu/cuda_stages.hpp"
#include "gpu/payload_writer.hpp"
#include "gpu/stream_gate.hpp"

namespace jx {

/// Runs a pipeline's frames along one route. The pipeline must outlive the runner.
///
/// A graph holds the upload and the kernels. A copy to pinned memory joins them unless an event
/// must stand between. Attaches, prefetches and copies that block are always ordinary calls.
class CudaFrameRunner : public FrameRunner {
 public:
  /// `crossing` is that of `strategy`, which stands in for the route's.
  CudaFrameRunner(const CudaStages& pipeline, const Route& route,
                  std::unique_ptr<Strategy> strategy, Crossing crossing, cudaStream_t stream);
  ~CudaFrameRunner() override;

  LeadIn lead_in(int slot) override;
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

  /// Runs `kernels`, which end by post-processing `outputs`, and then the transfer. Blocks.
  template <class Kernels>
  const void* finish(Graphs& graphs, int slot, const Outputs& outputs, Kernels kernels);

  /// Enqueues the network on an idle GPU, behind the gate if it can be held. Returns for how long
  /// the network has then been free to run.
  double start_network(std::optional<Graph>& graph, int slot, const Outputs& to);

  void infer(int slot) const;
  void compute_outputs(int slot) const;
  void compute_payload(int slot) const;
  void postprocess(const Outputs& outputs, bool gathers) const;
  void transfer(const Outputs& outputs);
  const void* wait(Event* transfer_end = nullptr);

  const CudaStages& pipeline_;
  Route route_;
  Crossing crossing_;
  cudaStream_t stream_;
  std::unique_ptr<Strategy> strategy_;
  PayloadWriter writer_;
  std::vector<Piece> pieces_;     ///< The outputs that cross as they are.
  std::size_t first_part_bytes_;  ///< The whole buffer, unless the size is only in its header.
  bool gathers_;   ///< A kernel moves the pieces to the strategy's buffer, since no copy will.
  Outputs bound_;  ///< These two are only for a bound route.
  std::optional<StreamGate> gate_;
  std::optional<Graph> plain_network_;
  std::optional<Graph> bound_network_;
  Graphs short_graphs_;
  Graphs whole_graphs_;
  Graphs staged_graphs_;
  Graphs submitted_graphs_;
  std::vector<StageTiming> timings_;
  std::array<Event, 6> boundaries_;  ///< Stage i of timings_ runs between events i and i + 1.
};

}  // namespace jx
