#include "gpu/cuda/device.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "core/platform/no_gpu.hpp"
#include "gpu/cuda/compat.hpp"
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

int attribute(cudaDeviceAttr which) {
  int value = 0;
  JX_CUDA(cudaDeviceGetAttribute(&value, which, current_device()));
  return value;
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
  cudaDeviceProp properties{};
  JX_CUDA(cudaGetDeviceProperties(&properties, current_device()));
  DeviceTraits traits;
  traits.compute_capability = 10 * properties.major + properties.minor;
  traits.integrated = attribute(cudaDevAttrIntegrated) != 0;
  traits.can_map_host_memory = attribute(cudaDevAttrCanMapHostMemory) != 0;
  traits.host_register_supported = attribute(cudaDevAttrHostRegisterSupported) != 0;
  traits.managed_memory = attribute(cudaDevAttrManagedMemory) != 0;
  traits.concurrent_managed_access = attribute(cudaDevAttrConcurrentManagedAccess) != 0;
  traits.pageable_memory_access = attribute(cudaDevAttrPageableMemoryAccess) != 0;
  traits.multiprocessors = attribute(cudaDevAttrMultiProcessorCount);
  traits.kernel_time_limit = attribute(cudaDevAttrKernelExecTimeout) != 0;
  return {properties.name, runtime_version(), version_text(driver_version()), traits};
}

std::uint64_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  JX_CUDA(cudaMemGetInfo(&free, &total));
  return free;
}

}  // namespace jx
