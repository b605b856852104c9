#pragma once

#include "guest/inject/driver.hpp"
#include "guest/inject/driver_calls.hpp"
#include "guest/watch/operation.hpp"

namespace jx::inject {

/// The bytes that a copy or a memset touches. It may ask the driver where an address is.
Operation copy_operation(const DriverCall& form, const Arguments& given);

Operation copy_operation(const CUDA_MEMCPY3D& copy);
Operation memset_operation(const CUDA_MEMSET_NODE_PARAMS& memset);

}  // namespace jx::inject
