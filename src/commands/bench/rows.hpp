#pragma once

#include "commands/bench/samples.hpp"

namespace jx {

/// A row for each route of `config`, with no figures yet. `device` decides which are
/// unsupported, where it is known.
std::vector<BenchRow> plan_rows(const BenchConfig& config,
                                const std::optional<DeviceTraits>& device);

/// Gives each row its figures and rank. A row that failed in any run gets no figures.
void summarise_runs(const std::vector<RunResult>& runs, std::vector<BenchRow>& rows);

/// The median of each time, if the runs had an engine.
std::optional<EngineTimes> summarise_engine(const std::vector<RunResult>& runs);

}  // namespace jx
