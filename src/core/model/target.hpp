#pragma once

#include "core/model/device_traits.hpp"

namespace jx {

/// A kind of machine whose rules can be applied without having one.
enum class Target { Nano, Tx2, Xavier, Orin, Thor, Discrete };

template <>
struct EnumNames<Target> {
  static constexpr const char* kWhat = "board";
  static std::vector<std::string> names() {
    return {"nano", "tx2", "xavier", "orin", "thor", "discrete"};
  }
};

std::vector<Target> all_targets();

/// From NVIDIA's "CUDA for Tegra" note, which says only that Thor can have concurrent managed and
/// pageable access. A discrete GPU is taken to be Pascal or later, on Linux.
DeviceTraits traits_of(Target target);

/// The target whose rules a real device follows.
Target nearest_target(const DeviceTraits& device);

}  // namespace jx
