#pragma once

#include "commands/bench/frames.hpp"
#include "commands/bench/gpu.hpp"
#include "commands/bench/request.hpp"

namespace jx {

/// A row for each strategy, with no figures yet. There are none unless an upload is to be ranked.
std::vector<BenchRow> plan_uploads(const BenchConfig& config,
                                   const std::optional<DeviceTraits>& device);

/// Times uploads from the CPU's first write until the data is in device memory, and verifies each.
/// The strategies take turns: those whose use lingers in the process, or else all the others.
void measure_uploads(Gpu& gpu, const BenchRequest& request, bool lingering, const RunHooks& hooks,
                     std::vector<RouteSamples>& results);

}  // namespace jx
