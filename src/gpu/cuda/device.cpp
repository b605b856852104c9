#include "gpu/cuda/device.hpp"

#include <array>

#include "base/format.hpp"
#include "base/os/symbols.hpp"
#include "base/text.hpp"
#include "core/platform/no_gpu.hpp"
#include "gpu/cuda/compat.hpp"
#include "gpu/cuda/driver.hpp"
#include "gpu/cuda/error.hpp"

namespace jx {
namespace {

std::string version_text(int version) {
  return strf("{}.{}", version / 1000, version % 1000 / 10);
}

/// 0 where there is no driver.
int driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

void require_usable(cudaError_t code) {
  if (code == cudaSuccess) return;
  const Board board = read_this_board();
  if (code == cudaErrorNoDevice) throw no_gpu_error(NoGpu::NoDevice, "", board);
  if (is_stub_driver(code)) {
    throw no_gpu_error(NoGpu::NoDriver, "the libcuda that was found is the toolkit's stub", board);
  }
  if (code != cudaErrorInsufficientDriver) {
    throw no_gpu_error(NoGpu::Unusable, describe(code), board);
  }
  if (driver_version() == 0) throw no_gpu_error(NoGpu::NoDriver, "", board);
  throw no_gpu_error(NoGpu::OldDriver,
                     strf("it supports CUDA {}, and the build uses {}",
                          version_text(driver_version()), runtime_version()),
                     board);
}

unsigned schedule_flag(WaitPolicy wait) {
  if (wait == WaitPolicy::Spin) return cudaDeviceScheduleSpin;
  return wait == WaitPolicy::Yield ? cudaDeviceScheduleYield : cudaDeviceScheduleBlockingSync;
}

/// The driver and the runtime number their errors alike.
void start_driver() {
  const auto start = reinterpret_cast<decltype(&cuInit)>(find_symbol("libcuda.so.1", "cuInit"));
  require_usable(start != nullptr ? static_cast<cudaError_t>(start(0))
                                  : cudaErrorInsufficientDriver);
}

}  // namespace

void select_device(int device, WaitPolicy wait) {
  int count = 0;
  require_usable(cudaGetDeviceCount(&count));
  if (count == 0) require_usable(cudaErrorNoDevice);
  if (device >= count) {
    throw InputError(strf("--device {}: this machine has {}, counted from 0", device,
                          count_of(static_cast<unsigned>(count), "CUDA device")));
  }
  require_usable(cudaSetDevice(device));
  require_usable(cudaSetDeviceFlags(schedule_flag(wait) | cudaDeviceMapHost));
  require_usable(cudaFree(nullptr));
}

std::string runtime_version() {
  return version_text(CUDART_VERSION);
}

int current_device() {
  int device = 0;
  JX_CUDA(cudaGetDevice(&device));
  return device;
}

GpuDescription describe_current_device() {
  return describe_device(current_device());
}

GpuDescription describe_device(int number) {
  start_driver();
  CUdevice device = 0;
  JX_DRIVER(cuDeviceGet, &device, number);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    JX_DRIVER(cuDeviceGetAttribute, &value, which, device);
    return value;
  };
  DeviceTraits traits;
  traits.compute_capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  traits.integrated = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
  traits.can_map_host_memory = attribute(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY) != 0;
  traits.host_register_supported = attribute(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED) != 0;
  traits.managed_memory = attribute(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY) != 0;
  traits.concurrent_managed_access = attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0;
  traits.pageable_memory_access = attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0;
  traits.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  traits.kernel_time_limit = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
  std::array<char, 256> name{};
  JX_DRIVER(cuDeviceGetName, name.data(), static_cast<int>(name.size()), device);
  int version = 0;
  JX_DRIVER(cuDriverGetVersion, &version);
  return {name.data(), runtime_version(), version_text(version), traits};
}

std::uint64_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  JX_CUDA(cudaMemGetInfo(&free, &total));
  return free;
}

}  // namespace jx
