#pragma once

#include "core/model/device_traits.hpp"

namespace jx {

/// Makes `device` current and creates its context. Throws an Error that names the cause and the
/// remedy where there is no GPU to use.
void select_device(int device, WaitPolicy wait);

/// This build's, as "12.6".
std::string runtime_version();

int current_device();
GpuDescription describe_current_device();

/// Asks the driver alone, and creates no context. Throws as select_device does.
GpuDescription describe_device(int number);

std::uint64_t free_device_bytes();

}  // namespace jx
