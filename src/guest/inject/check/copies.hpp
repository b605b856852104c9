#pragma once

#include <map>
#include <string>

#include "guest/inject/check/driver.hpp"
#include "guest/watch/operation.hpp"

namespace jx::inject {

using CopyReader = Operation (*)(const void* parameters);

/// For each function that copies or sets memory, by its name with its version.
const std::map<std::string, CopyReader>& copy_readers();

Operation copy_operation(const CUDA_MEMCPY3D& copy);
Operation memset_operation(const CUDA_MEMSET_NODE_PARAMS& memset);

}  // namespace jx::inject
