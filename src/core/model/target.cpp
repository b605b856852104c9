#include "core/model/target.hpp"

#include <array>

namespace jx {

std::vector<Target> all_targets() {
  return {Target::Nano, Target::Tx2, Target::Xavier, Target::Orin, Target::Thor, Target::Discrete};
}

DeviceTraits traits_of(Target target) {
  constexpr std::array<int, 6> kCapability = {53, 62, 72, 87, 110, 75};
  DeviceTraits traits;
  traits.compute_capability = kCapability.at(static_cast<std::size_t>(target));
  traits.integrated = target != Target::Discrete;
  traits.can_map_host_memory = true;
  traits.host_register_supported = traits.compute_capability >= 72;
  traits.managed_memory = true;
  traits.concurrent_managed_access = target == Target::Thor || target == Target::Discrete;
  traits.pageable_memory_access = target == Target::Thor;
  return traits;
}

Target nearest_target(const DeviceTraits& device) {
  if (device.concurrent_managed_access) return device.integrated ? Target::Thor : Target::Discrete;
  for (const Target target : {Target::Nano, Target::Tx2, Target::Xavier}) {
    if (device.compute_capability <= traits_of(target).compute_capability) return target;
  }
  return Target::Orin;
}

}  // namespace jx
