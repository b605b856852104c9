#pragma once

#include "core/platform/nvml.hpp"

namespace jx {

/// Reads the GPU's clock without root: from devfreq on a Jetson, and otherwise from NVML.
class GpuClock {
 public:
  /// `root` stands for "/". A copy of a machine's files says nothing of this machine's GPU.
  explicit GpuClock(const std::string& root = "");

  std::optional<std::uint32_t> mhz() const;

  const ClockFiles& files() const { return files_; }

  /// Nothing on a Jetson.
  const std::optional<Nvml>& nvml() const { return nvml_; }

 private:
  ClockFiles files_;
  std::optional<Nvml> nvml_;
};

}  // namespace jx
