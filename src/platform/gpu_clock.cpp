#include "platform/gpu_clock.hpp"

#include <cstdlib>

#include "os/files.hpp"
#include "os/symbols.hpp"
#include "platform/clocks.hpp"

namespace jx {
namespace {

template <class Function>
Function* nvml(const char* name) {
  return reinterpret_cast<Function*>(find_symbol("libnvidia-ml.so.1", name));
}

}  // namespace

GpuClock::GpuClock(const std::string& root) : devfreq_node_(gpu_devfreq_node(root)) {
  if (devfreq_node_) return;
  auto* const initialise = nvml<int()>("nvmlInit_v2");
  auto* const count = nvml<int(unsigned*)>("nvmlDeviceGetCount_v2");
  auto* const handle = nvml<int(unsigned, void**)>("nvmlDeviceGetHandleByIndex_v2");
  unsigned gpus = 0;
  if (initialise != nullptr && count != nullptr && handle != nullptr && initialise() == 0 &&
      count(&gpus) == 0 && gpus == 1 && handle(0, &nvml_device_) == 0) {
    read_nvml_ = nvml<int(void*, int, unsigned*)>("nvmlDeviceGetClockInfo");
  }
}

std::optional<std::uint32_t> GpuClock::mhz() const {
  constexpr int kMultiprocessorClock = 1;  // NVML_CLOCK_SM
  unsigned value = 0;
  if (devfreq_node_) {
    const std::string hertz = read_system_file(*devfreq_node_ + "cur_freq").value_or("");
    value = static_cast<unsigned>(std::strtoull(hertz.c_str(), nullptr, 10) / 1000000);
  } else if (read_nvml_ != nullptr && read_nvml_(nvml_device_, kMultiprocessorClock, &value) != 0) {
    value = 0;
  }
  if (value == 0) return std::nullopt;
  return value;
}

}  // namespace jx
