#pragma once

#include "core/platform/clocks.hpp"
#include "core/platform/thermal.hpp"

namespace jx {

/// A discrete GPU's clocks and temperature, from the driver's management library. It answers only
/// where the machine has just one GPU, since NVML and CUDA number several differently.
class Nvml {
 public:
  Nvml();

  std::optional<double> gpu_mhz() const;
  std::optional<double> memory_mhz() const;

  void add_to(Clocks& clocks) const;
  void add_to(Thermal& thermal) const;

 private:
  std::optional<unsigned> ask(const char* function, int which) const;

  void* device_ = nullptr;
};

}  // namespace jx
