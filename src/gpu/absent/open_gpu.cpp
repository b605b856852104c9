#include "gpu/open_gpu.hpp"

#include "core/platform/no_gpu.hpp"

namespace jx {

std::unique_ptr<Gpu> open_gpu(int /*device*/, WaitPolicy /*wait*/) {
  throw no_gpu_error(NoGpu::BuiltWithoutCuda, "", read_this_board());
}

GpuDescription describe_gpu_by_driver(int device) {
  return open_gpu(device, WaitPolicy::Spin)->describe();
}

std::unique_ptr<ScriptDevice> open_script_device(const ProcessSetup& /*setup*/) {
  throw no_gpu_error(NoGpu::BuiltWithoutCuda, "", read_this_board());
}

}  // namespace jx
