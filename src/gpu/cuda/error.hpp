#pragma once

#include <cuda_runtime_api.h>

#include "base/error.hpp"

namespace jx {

/// "cudaErrorMemoryAllocation: out of memory"
std::string describe(cudaError_t code);

/// Throws an Error unless `code` is success. `call` is the call's source text.
void check_cuda(cudaError_t code, const char* call);

}  // namespace jx

#define JX_CUDA(call) ::jx::check_cuda((call), #call)
