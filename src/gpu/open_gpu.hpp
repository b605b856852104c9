#pragma once

#include "measure/gpu.hpp"

namespace jx {

/// The one way into CUDA from the layers that have no CUDA headers. In a build without a toolkit
/// it throws the Error that says so.
std::unique_ptr<Gpu> open_gpu(int device, WaitPolicy wait);

}  // namespace jx
