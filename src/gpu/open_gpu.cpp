#include "gpu/open_gpu.hpp"

#include "gpu/cuda/device.hpp"
#include "gpu/cuda_link.hpp"
#include "gpu/cuda_pipeline.hpp"
#include "gpu/engine_pipeline.hpp"
#include "gpu/loop_pipeline.hpp"

namespace jx {
namespace {

class CudaGpu : public Gpu {
 public:
  GpuDescription describe() const override { return describe_current_device(); }
  std::uint64_t free_bytes() const override { return free_device_bytes(); }

  std::unique_ptr<Pipeline> make_pipeline(const Workload& workload) override {
    if (workload.engine != nullptr) return std::make_unique<EnginePipeline>(workload);
    if (workload.has_tensors) return std::make_unique<LoopPipeline>(workload);
    return std::make_unique<CudaPipeline>(workload);
  }

  std::unique_ptr<Link> open_link(const std::string& strategy, std::size_t bytes) override {
    return std::make_unique<CudaLink>(make_strategy(strategy, bytes),
                                      find_strategy(strategy).crossing, bytes);
  }
};

}  // namespace

GpuDescription describe_gpu_by_driver(int device) {
  return describe_device(device);
}

std::unique_ptr<Gpu> open_gpu(int device, WaitPolicy wait) {
  select_device(device, wait);
  return std::make_unique<CudaGpu>();
}

}  // namespace jx
