#include "commands/check/guard_trial.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>

#include "base/os/process.hpp"
#include "base/os/symbols.hpp"
#include "base/os/worker.hpp"

namespace jx {
namespace {

constexpr double kLongestTrialUs = 20e6;

// Values from cuda.h, which this layer is built without.
constexpr int kUsesHostPageTables = 100;
constexpr unsigned kMapToDevice = 2;
constexpr unsigned kAttachGlobal = 1;

constexpr const char* kIncrement = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry increment(.param .u64 pointer) {
  .reg .u64 address;
  .reg .u32 value;
  ld.param.u64 address, [pointer];
  ld.u32 value, [address];
  add.u32 value, value, 1;
  st.u32 [address], value;
  ret;
})";

template <class... Arguments>
bool driver_does(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(find_symbol("libcuda.so.1", name));
  return function != nullptr && function(arguments...) == 0;
}

bool start_context() {
  void* context = nullptr;
  return driver_does("cuDevicePrimaryCtxRetain", &context, 0) &&
         driver_does("cuCtxSetCurrent", context);
}

/// A kernel adds one to the first number, and copies take that by way of the GPU to the second.
bool use_on_gpu(int* numbers) {
  void* const none = nullptr;
  void* module = nullptr;
  void* kernel = nullptr;
  void* on_device = nullptr;
  std::array<void*, 1> parameters = {&numbers};
  return driver_does("cuModuleLoadData", &module, kIncrement) &&
         driver_does("cuModuleGetFunction", &kernel, module, "increment") &&
         driver_does("cuMemAlloc_v2", &on_device, sizeof(int)) &&
         driver_does("cuLaunchKernel", kernel, 1U, 1U, 1U, 1U, 1U, 1U, 0U, none, parameters.data(),
                     none) &&
         driver_does("cuMemcpyAsync", on_device, numbers, sizeof(int), none) &&
         driver_does("cuMemcpyAsync", numbers + 1, on_device, sizeof(int), none) &&
         driver_does("cuCtxSynchronize");
}

}  // namespace

bool gpu_ignores_protection(MemoryKind memory) {
  int uses_host_tables = 0;
  if (!driver_does("cuInit", 0U) ||
      !driver_does("cuDeviceGetAttribute", &uses_host_tables, kUsesHostPageTables, 0) ||
      uses_host_tables == 0) {
    return true;
  }
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  const bool is_managed = memory == MemoryKind::Managed;
  int* numbers = nullptr;
  if (!start_context() || !driver_does(is_managed ? "cuMemAllocManaged" : "cuMemHostAlloc",
                                       &numbers, page, is_managed ? kAttachGlobal : kMapToDevice)) {
    return false;
  }
  numbers[0] = 1;
  return ::mprotect(numbers, page, PROT_NONE) == 0 && use_on_gpu(numbers) &&
         ::mprotect(numbers, page, PROT_READ) == 0 && numbers[0] == 2;
}

bool gpu_ignores_protection_in_worker(MemoryKind memory) {
  try {
    return ask_worker(kTryGuardJob, to_json(memory), kLongestTrialUs, [](const std::string&) {})
        .as<bool>();
  } catch (const WorkerCrash&) {
    return false;
  }
}

}  // namespace jx
