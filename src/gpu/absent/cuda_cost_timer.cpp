#include "gpu/cuda_cost_timer.hpp"

#include "core/platform/no_gpu.hpp"

namespace jx {

std::unique_ptr<CostTimer> open_cost_timer(int /*device*/) {
  throw no_gpu_error(NoGpu::BuiltWithoutCuda, "", read_this_board());
}

}  // namespace jx
