#pragma once

#include "commands/trace/cost_timer.hpp"

namespace jx {

/// Throws an Error that names the cause where there is no GPU to use, or no toolkit in the build.
std::unique_ptr<CostTimer> open_cost_timer(int device);

}  // namespace jx
