#include "core/platform/nvml.hpp"

#include <algorithm>
#include <array>

#include "base/os/symbols.hpp"

namespace jx {
namespace {

constexpr int kNvmlClockSm = 1;
constexpr int kNvmlClockMemory = 2;
constexpr int kNvmlTemperatureGpu = 0;
constexpr int kNvmlThresholdSlowdown = 1;

/// Returns whether the library has the function, and it succeeded.
template <class... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(find_symbol("libnvidia-ml.so.1", name));
  return function != nullptr && function(arguments...) == 0;
}

std::optional<double> as_clock(const std::optional<unsigned>& mhz) {
  if (mhz.value_or(0) == 0) return std::nullopt;
  return *mhz;
}

}  // namespace

Nvml::Nvml() {
  unsigned gpus = 0;
  if (!call_nvml("nvmlInit_v2") || !call_nvml("nvmlDeviceGetCount_v2", &gpus) || gpus != 1 ||
      !call_nvml("nvmlDeviceGetHandleByIndex_v2", 0U, &device_)) {
    device_ = nullptr;
  }
}

std::optional<unsigned> Nvml::ask(const char* function, int which) const {
  unsigned value = 0;
  if (device_ == nullptr || !call_nvml(function, device_, which, &value)) return std::nullopt;
  return value;
}

std::optional<double> Nvml::gpu_mhz() const {
  return as_clock(ask("nvmlDeviceGetClockInfo", kNvmlClockSm));
}

std::optional<double> Nvml::memory_mhz() const {
  return as_clock(ask("nvmlDeviceGetClockInfo", kNvmlClockMemory));
}

void Nvml::add_to(Clocks& clocks) const {
  clocks.gpu.now_mhz = gpu_mhz();
  clocks.gpu.max_mhz = as_clock(ask("nvmlDeviceGetMaxClockInfo", kNvmlClockSm));
  clocks.memory.now_mhz = memory_mhz();
  clocks.memory.max_mhz = as_clock(ask("nvmlDeviceGetMaxClockInfo", kNvmlClockMemory));
  std::array<unsigned, 2> percent{};  // NVML gives the GPU's load, then its memory's.
  if (device_ != nullptr && call_nvml("nvmlDeviceGetUtilizationRates", device_, percent.data())) {
    clocks.gpu_load_percent = percent[0];
  }
}

void Nvml::add_to(Thermal& thermal) const {
  if (const auto celsius = ask("nvmlDeviceGetTemperature", kNvmlTemperatureGpu)) {
    Sensor sensor{"GPU", static_cast<int>(*celsius), std::nullopt};
    const auto limit = ask("nvmlDeviceGetTemperatureThreshold", kNvmlThresholdSlowdown);
    if (limit > 0U) sensor.throttles_at_celsius = static_cast<int>(*limit);
    const auto cooler = std::find_if(thermal.sensors.begin(), thermal.sensors.end(),
                                     [&](const Sensor& s) { return s.celsius < sensor.celsius; });
    thermal.sensors.insert(cooler, sensor);
  }
  unsigned long long reasons = 0;
  if (device_ == nullptr ||
      !call_nvml("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons)) {
    return;
  }
  if (!thermal.throttled_by) thermal.throttled_by.emplace();
  // The power cap is left out: many GPUs show it when idle, and what it does shows in the clock.
  constexpr unsigned long long kHardwareSlowdown = 0x08;
  constexpr unsigned long long kThermalSlowdown = 0x20 | 0x40;
  if ((reasons & kThermalSlowdown) != 0) {
    thermal.throttled_by->emplace_back("the GPU's thermal slowdown");
  } else if ((reasons & kHardwareSlowdown) != 0) {
    thermal.throttled_by->emplace_back("the GPU's hardware slowdown");
  }
}

}  // namespace jx
