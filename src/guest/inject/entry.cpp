// Where the guest starts: the driver calls InitializeInjection, or the loader runs the constructor.

#include <cuda.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>

#include "core/model/injection.hpp"
#include "guest/inject/recorder.hpp"
#include "guest/inject/way_in.hpp"

namespace jx::inject {
namespace {

std::atomic<bool> attached{false};

void attach() {
  if (attached.exchange(true)) return;
  attach_cupti(std::getenv(injection::kCheckVariable) != nullptr ? checker() : tracer());
}

bool is_being_traced() {
  return std::getenv(injection::kFolderVariable) != nullptr;
}

__attribute__((constructor)) void on_load() {
  if (!is_being_traced()) return;
  write_status_file(injection::kLoaded);
  if (std::getenv(injection::kEarlyVariable) != nullptr) attach();
}

/// Tells a driver that ignores CUDA_INJECTION64_PATH from a program that never used CUDA.
__attribute__((destructor)) void on_unload() {
  if (!is_being_traced() || attached) return;
  void* driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  const auto count_devices = reinterpret_cast<decltype(&cuDeviceGetCount)>(
      driver != nullptr ? ::dlsym(driver, "cuDeviceGetCount") : nullptr);
  int devices = 0;
  if (count_devices != nullptr && count_devices(&devices) != CUDA_ERROR_NOT_INITIALIZED) {
    write_status_file(injection::kNeverCalled);
  }
}

}  // namespace
}  // namespace jx::inject

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  if (jx::inject::is_being_traced()) jx::inject::attach();
  return 1;
}
