#pragma once

#include "core/analysis/idle_effect.hpp"
#include "core/analysis/loop_evidence.hpp"
#include "core/model/device_traits.hpp"

namespace jx {

/// What the findings go by, summed over the runs' steady states.
struct TraceEvidence {
  std::vector<LineTotals> rows;    ///< A row for each line, by its number, and then the uploads'.
  std::vector<LineTally> tallies;  ///< One for each row.
  std::optional<DeviceTraits> device;
  std::optional<FrameLoop> loop;  ///< Of the run with the most frames.
  std::vector<LoopEvidence> loops;
  std::set<std::string> neighbours;  ///< The other processes that were using CUDA meanwhile.
  bool was_prepared = false;
  bool timed_by_events = false;
  double frames = 0;
  double steady_us = 0;
  double stalled_us = 0;  ///< A part of `steady_us` that no threshold should be a share of.
  double kernel_us = 0;
  double launches = 0;
  double launching_us = 0;  ///< Host time in dense runs of launches.
  double filled_us = 0;     ///< While a kernel large enough to fill the GPU ran.
  std::size_t filling_streams = 0;
  bool has_pinned_memory = false;
  std::optional<IdleEffect> idle;
  std::optional<StickyError> error;
  std::uint64_t echoes = 0;  ///< The calls that returned the error after the first.
};

}  // namespace jx
