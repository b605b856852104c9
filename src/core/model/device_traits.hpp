#pragma once

#include <cstdint>
#include <string>

#include "base/json.hpp"

namespace jx {

/// Oversubscribed managed memory can hang a GPU, so the program never has more than this live.
constexpr std::uint64_t kManagedLimitBytes = std::uint64_t{64} << 20U;

/// The device attributes that decide what memory can do. Decisions rest on these and never on a
/// board's name.
struct DeviceTraits {
  int compute_capability = 0;  ///< 87 for 8.7.
  bool integrated = false;
  bool can_map_host_memory = false;
  bool host_register_supported = false;
  bool managed_memory = false;
  bool concurrent_managed_access = false;
  bool pageable_memory_access = false;
  int multiprocessors = 0;                               ///< 0 if unknown.
  std::optional<bool> kernel_time_limit = std::nullopt;  ///< Whether a watchdog ends long kernels.

  /// True of a Nano, TX1 and TX2, which have no cache coherency between CPU and GPU.
  bool pinned_is_cpu_uncached() const { return integrated && compute_capability < 72; }
};

struct GpuDescription {
  std::string name;
  std::string cuda_runtime;  ///< "12.6"
  std::string cuda_driver;   ///< The newest CUDA that the driver supports.
  DeviceTraits traits;
};

/// How a thread waits for the GPU.
enum class WaitPolicy { Spin, Yield, Block };

template <>
struct EnumNames<WaitPolicy> {
  static constexpr const char* kWhat = "wait policy";
  static std::vector<std::string> names() { return {"spin", "yield", "block"}; }
};

void map_json(Json& json, DeviceTraits& traits);
void map_json(Json& json, GpuDescription& gpu);

}  // namespace jx
