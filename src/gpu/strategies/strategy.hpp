#pragma once

#include <memory>
#include <string>

#include "gpu/cuda/memory.hpp"

namespace jx {

/// One way to get a kernel's output to the CPU. Each frame goes:
///
///     before_kernel(stream);
///     kernel<<<..., stream>>>(gpu_address());
///     transfer(stream, bytes);
///     wait(stream);
///     read(cpu_address());
///
/// The CPU must have finished reading before the next frame starts.
class Strategy {
 public:
  virtual ~Strategy() = default;

  virtual void* gpu_address() const = 0;
  virtual void* cpu_address() const = 0;

  /// Gives the memory back to the GPU. Does not block.
  virtual void before_kernel(cudaStream_t /*stream*/) {}

  /// Enqueues whatever moves the buffer's first `bytes`. May block.
  virtual void transfer(cudaStream_t /*stream*/, std::size_t /*bytes*/) {}

  /// Blocks until the CPU may read.
  virtual void wait(cudaStream_t stream) { JX_CUDA(cudaStreamSynchronize(stream)); }
};

/// Allocates the strategy's buffers on the current device, which must support it.
std::unique_ptr<Strategy> make_strategy(const std::string& name, std::size_t bytes);

#define JX_STRATEGY(symbol, ...) std::unique_ptr<Strategy> make_##symbol(std::size_t bytes);
#include "core/model/strategy_table.inc"
#undef JX_STRATEGY

}  // namespace jx
