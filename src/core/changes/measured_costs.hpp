#pragma once

#include "core/analysis/trace_summary.hpp"

namespace jx {

// The costs that a trace does not show. They are timed after the program has ended, and kept in its
// recording.

/// What CUDA's calls cost in one process. The kernel is one that does next to nothing.
struct CallCosts {
  static constexpr int kKernels = 64;  ///< In each run of launches, and in the graph.

  double launch_us = 0;         ///< The thread's time for one of a run of launches.
  double event_us = 0;          ///< Its time to record an event.
  double sync_us = 0;           ///< Its time to synchronise an idle stream.
  double small_copy_us = 0;     ///< Its time to download a word.
  double short_graph_us = 0;    ///< Its time to launch a graph of one kernel.
  double graph_us = 0;          ///< Its time to launch the whole graph.
  double queued_kernel_us = 0;  ///< The GPU's time for each kernel that is queued in a stream.
  double graph_kernel_us = 0;   ///< The GPU's time for each kernel of the graph.
};

constexpr std::array<std::pair<const char*, double CallCosts::*>, 8> kCallCosts = {
    {{"launch_us", &CallCosts::launch_us},
     {"event_us", &CallCosts::event_us},
     {"sync_us", &CallCosts::sync_us},
     {"small_copy_us", &CallCosts::small_copy_us},
     {"short_graph_us", &CallCosts::short_graph_us},
     {"graph_us", &CallCosts::graph_us},
     {"queued_kernel_us", &CallCosts::queued_kernel_us},
     {"graph_kernel_us", &CallCosts::graph_kernel_us}}};

/// The same calls, made by turns with and without the tracer.
struct TracerCosts {
  CallCosts untraced;
  CallCosts traced;
  // These two are as the tracer recorded them.
  double recorded_launch_us = 0;
  double recorded_kernel_us = 0;
};

/// One blocking copy, and the CPU's read of all that it brought or its write of all that it took.
struct CopyCost {
  Direction direction = Direction::ToHost;
  std::uint64_t bytes = 0;
  double pageable_us = 0;
  double pinned_us = 0;
  double pageable_cpu_us = 0;
  double pinned_cpu_us = 0;
};

struct MeasuredCosts {
  std::optional<TracerCosts> calls;
  std::vector<CopyCost> copies;
  double took_us = 0;
  std::optional<std::string> failure;  ///< Why nothing was measured.
};

struct WantedCosts {
  bool calls = false;
  std::vector<CopyCost> copies;  ///< With no times.

  bool any() const { return calls || !copies.empty(); }
};

void map_json(Json& json, CallCosts& costs);
void map_json(Json& json, TracerCosts& costs);
void map_json(Json& json, CopyCost& cost);
void map_json(Json& json, MeasuredCosts& costs);
void map_json(Json& json, WantedCosts& wanted);

}  // namespace jx
