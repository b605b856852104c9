#include "core/model/strategy_info.hpp"

#include "base/format.hpp"
#include "base/units.hpp"

namespace jx {

const std::vector<StrategyInfo>& all_strategies() {
  static const std::vector<StrategyInfo> table = {
#define JX_STRATEGY(symbol, name, crossing, needs, lingers, hazard) \
  {name, Crossing::crossing, Needs::needs, lingers, hazard},
#include "core/model/strategy_table.inc"
#undef JX_STRATEGY
  };
  return table;
}

std::vector<std::string> strategy_names() {
  std::vector<std::string> names;
  for (const StrategyInfo& strategy : all_strategies()) names.push_back(strategy.name);
  return names;
}

const StrategyInfo& find_strategy(const std::string& name) {
  return all_strategies()[match_name("strategy", name, strategy_names())];
}

std::optional<std::string> why_unsupported(Needs needs, const DeviceTraits& device,
                                           std::uint64_t bytes) {
  const bool maps = needs == Needs::MappedMemory || needs == Needs::HostRegister;
  const bool manages = needs == Needs::ManagedMemory || needs == Needs::ConcurrentManagedAccess;
  if (maps && !device.can_map_host_memory) {
    return "the GPU cannot map host memory (canMapHostMemory is 0)";
  }
  if (needs == Needs::HostRegister && !device.host_register_supported) {
    return "the GPU cannot register host memory (hostRegisterSupported is 0)";
  }
  if (needs == Needs::PageableMemoryAccess && !device.pageable_memory_access) {
    return "the GPU cannot reach malloc memory (pageableMemoryAccess is 0)";
  }
  if (manages && !device.managed_memory) {
    return "the GPU has no managed memory (managedMemory is 0)";
  }
  if (needs == Needs::ConcurrentManagedAccess && !device.concurrent_managed_access) {
    return "the GPU cannot prefetch (concurrentManagedAccess is 0)";
  }
  if (manages && bytes > kManagedLimitBytes) {
    return strf("{} is over our limit of {} for managed memory", format_bytes(bytes),
                format_bytes(kManagedLimitBytes));
  }
  return std::nullopt;
}

}  // namespace jx
