#pragma once

#include "commands/scenario/performance.hpp"

namespace jx {

/// The calls that really waited for a kernel in a way that is a finding. `calls` has a span on the
/// host's clock for each op.
std::vector<Sighting> measured_waits(const Plan& plan, const std::vector<Span>& calls,
                                     const std::vector<OpSpan>& spans);

}  // namespace jx
