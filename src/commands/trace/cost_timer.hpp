#pragma once

#include <functional>
#include <memory>

#include "core/changes/measured_costs.hpp"

namespace jx {

/// Times CUDA's calls once, on a device that this process has made current. Both functions block.
class CostTimer {
 public:
  virtual ~CostTimer() = default;

  virtual CallCosts time_calls() = 0;
  virtual CopyCost time_copy(Direction direction, std::uint64_t bytes) = 0;
};

using OpenCostTimer = std::function<std::unique_ptr<CostTimer>(int device)>;

}  // namespace jx
