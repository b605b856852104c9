#include "gpu/specimen.hpp"

#include "gpu/open_gpu.hpp"

namespace jx {

void run_specimen(int device) {
  open_gpu(device, WaitPolicy::Block);  // which throws
}

std::optional<std::string> built_cuda_runtime() {
  return std::nullopt;
}

}  // namespace jx
