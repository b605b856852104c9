#pragma once

#include <cuda_runtime_api.h>

#include "base/error.hpp"

namespace jx {

class CudaError : public Error {
 public:
  CudaError(cudaError_t code, const std::string& call);
  cudaError_t code() const { return code_; }

 private:
  cudaError_t code_;
};

/// "cudaErrorMemoryAllocation: out of memory"
std::string describe(cudaError_t code);

/// Throws CudaError unless `code` is success. `call` is the call's source text.
void check_cuda(cudaError_t code, const char* call);

}  // namespace jx

#define JX_CUDA(call) ::jx::check_cuda((call), #call)
