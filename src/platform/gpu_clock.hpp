#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace jx {

/// Reads the GPU's clock without root: from devfreq on a Jetson, and otherwise from NVML where the
/// machine has just one GPU, since NVML and CUDA number several differently.
class GpuClock {
 public:
  /// `root` stands for "/".
  explicit GpuClock(const std::string& root = "");

  std::optional<std::uint32_t> mhz() const;

 private:
  std::optional<std::string> devfreq_node_;
  int (*read_nvml_)(void* device, int clock, unsigned* mhz) = nullptr;
  void* nvml_device_ = nullptr;
};

}  // namespace jx
