#pragma once

#include "commands/scenario/plan.hpp"

namespace jx {

/// What CUDA's rules say of the plan on this device: each pair of steps once, in the order met.
std::vector<Prediction> predict(const Plan& plan, const DeviceTraits& device);

/// Sorted, each once.
std::vector<std::string> ids_of(const std::vector<Prediction>& predictions);

}  // namespace jx
