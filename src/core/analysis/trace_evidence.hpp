#pragma once

#include "core/analysis/visits.hpp"
#include "core/model/device_traits.hpp"

namespace jx {

/// What findings need to know of a line, beyond its totals. Likewise over the steady state.
struct LineEvidence {
  unsigned kinds = 0;
  double allocations = 0;
  double allocating_us = 0;
  double allocating_wait_us = 0;
  double foreign_wait_us = 0;
  std::uint32_t foreign_thread = 0;
  double computing_after_us = 0;  ///< On the CPU, with no CUDA call.
};

/// The same kernels, timed both ways.
struct IdleEffect {
  double back_to_back_us = 0;
  double after_idle_us = 0;
  double lost_us = 0;  ///< In all.
  std::optional<double> back_to_back_mhz;
  std::optional<double> after_idle_mhz;
  std::uint32_t highest_mhz = 0;
};

/// Summed over the runs.
struct TraceEvidence {
  std::vector<LineTotals> lines;
  std::vector<LineEvidence> of_line;
  std::optional<DeviceTraits> device;
  std::optional<FrameLoop> loop;  ///< Of the run with the most frames.
  double frames = 0;
  double steady_us = 0;
  double gpu_busy_us = 0;
  double launches = 0;
  double launching_us = 0;  ///< Host time in dense runs of launches.
  double filled_us = 0;     ///< While a kernel large enough to fill the GPU ran.
  std::size_t filling_streams = 0;
  bool has_pinned_memory = false;
  std::optional<IdleEffect> idle;
  std::optional<StickyError> error;
};

/// The time in `window` for which the GPU that worked most had work that `counts`.
double busy_us(const Timeline& timeline, const Span& window, bool (*counts)(const TimedWork&));

/// Adds the launching and the filling of the GPU in `window`.
void add_gpu_evidence(const Timeline& timeline, const Span& window, TraceEvidence& evidence);

/// Nothing unless some kernels ran both ways, and took clearly longer after a pause.
std::optional<IdleEffect> find_idle_effect(const Timeline& timeline,
                                           const std::vector<ClockSample>& clocks, double skip_us);

}  // namespace jx
