#include "core/platform/gpu_clock.hpp"

#include "core/platform/board.hpp"

namespace jx {

GpuClock::GpuClock(const std::string& root) : files_(SystemFiles(root)) {
  if (root.empty() && !files_.has_gpu() && !read_board(root).is_jetson) nvml_.emplace();
}

std::optional<std::uint32_t> GpuClock::mhz() const {
  const auto value = nvml_ ? nvml_->gpu_mhz() : files_.gpu_mhz();
  if (!value) return std::nullopt;
  return static_cast<std::uint32_t>(*value);
}

}  // namespace jx
