#include "gpu/specimen.hpp"

#include "gpu/cuda/device.hpp"
#include "gpu/cuda/memory.hpp"
#include "gpu/cuda/stream.hpp"
#include "gpu/kernels/paint.hpp"

namespace jx {

void run_specimen(int device) {
  constexpr int kSide = 256;
  constexpr std::size_t kBytes = std::size_t{kSide} * kSide;
  constexpr long long kKernelNs = 40'000'000;
  select_device(device, WaitPolicy::Block);
  const Stream stream;
  const auto paint = [&](void* picture) {
    PaintJob job{};
    job.output = {static_cast<unsigned char*>(picture), 0, kSide, 1, kSide, 0, kSide};
    job.duration_ns = kKernelNs;
    JX_CUDA(launch_paint(job, stream.get()));
  };
  const Buffer on_device = device_memory(kBytes);
  const Buffer mapped = pinned_memory(kBytes, cudaHostAllocMapped);

  paint(on_device.data());
  download<unsigned char>(on_device, stream.get());

  paint(device_address(mapped));
  [[maybe_unused]] const unsigned char early = mapped.as<volatile unsigned char>()[kBytes - 1];
  stream.synchronize();
}

std::optional<std::string> built_cuda_runtime() {
  return runtime_version();
}

}  // namespace jx
