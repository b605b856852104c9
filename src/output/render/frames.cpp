#include "output/render/frames.hpp"

namespace jx {

Lanes lanes_of_row(const BenchRow& row) {
  Lanes lanes;
  std::optional<std::uint64_t> last_kernel;
  for (const StageTiming& timing : row.attribution->median_frame) {
    LaneCall call{name_of(timing.stage), 1, timing.host, 0, 0, {}};
    const bool is_copy = timing.stage == Stage::Upload || timing.stage == Stage::Transfer;
    if (timing.gpu) {
      if (!is_copy) last_kernel = lanes.work.size();
      lanes.work.push_back({call.name, *timing.gpu, is_copy, 1});
      lanes.length_us = std::max(lanes.length_us, timing.gpu->end_us);
    }
    if (timing.stage == Stage::Transfer && timing.host.length_us() > 0) {
      const Split split = split_call(timing.host, lanes.work);
      call.wait_us = split.wait_us;
      call.transfer_us = split.transfer_us;
      if (last_kernel && split.wait_us > 0) call.waited_for.push_back(*last_kernel);
      if (timing.gpu) call.waited_for.push_back(lanes.work.size() - 1);
    }
    lanes.length_us = std::max(lanes.length_us, timing.host.end_us);
    lanes.calls.push_back(call);
  }
  return lanes;
}

const Lanes* median_frame_of(const TraceReport& report) {
  if (!report.loops.empty() && report.loops[0].usual_frame) return &*report.loops[0].usual_frame;
  for (const RunTotals& run : report.runs) {
    if (run.median_frame) return &*run.median_frame;
  }
  return nullptr;
}

}  // namespace jx
