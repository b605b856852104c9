#include "core/model/device_traits.hpp"

namespace jx {

void map_json(Json& json, DeviceTraits& traits) {
  json.field("compute_capability", traits.compute_capability);
  json.field("integrated", traits.integrated);
  json.field("can_map_host_memory", traits.can_map_host_memory);
  json.field("host_register_supported", traits.host_register_supported);
  json.field("managed_memory", traits.managed_memory);
  json.field("concurrent_managed_access", traits.concurrent_managed_access);
  json.field("pageable_memory_access", traits.pageable_memory_access);
  json.field_or_default("multiprocessors", traits.multiprocessors);
  json.field("kernel_time_limit", traits.kernel_time_limit);
}

void map_json(Json& json, GpuDescription& gpu) {
  json.field("name", gpu.name);
  json.field("cuda_runtime", gpu.cuda_runtime);
  json.field("cuda_driver", gpu.cuda_driver);
  json.field("traits", gpu.traits);
}

}  // namespace jx
