#include "gpu/cuda/error.hpp"

#include "base/format.hpp"

namespace jx {

std::string describe(cudaError_t code) {
  return strf("{}: {}", cudaGetErrorName(code), cudaGetErrorString(code));
}

void check_cuda(cudaError_t code, const char* call) {
  if (code == cudaSuccess) return;
  cudaGetLastError();  // A later, innocent check must not find the error again.
  const std::string text = call;
  throw Error(Exit::RunFailed,
              strf("{} returned {}", text.substr(0, text.find('(')), describe(code)));
}

}  // namespace jx
