#pragma once

#include <utility>

#include "gpu/strategies/strategy.hpp"

namespace jx {

// The two shapes that every strategy has.

/// The kernel writes device memory, and a copy brings it to a buffer on the host.
class Copied : public Strategy {
 public:
  explicit Copied(Buffer host) : host_(std::move(host)), device_(device_memory(host_.bytes())) {}

  void* gpu_address() const override { return device_.data(); }
  void* cpu_address() const override { return host_.data(); }

  void transfer(cudaStream_t stream, std::size_t bytes) override {
    JX_CUDA(cudaMemcpyAsync(host_.data(), device_.data(), bytes, cudaMemcpyDeviceToHost, stream));
  }

 private:
  Buffer host_;
  Buffer device_;
};

/// The kernel writes the memory that the CPU reads.
class Shared : public Strategy {
 public:
  /// `gpu_address` is needed only where it may differ from the CPU's.
  explicit Shared(Buffer memory, void* gpu_address = nullptr)
      : memory_(std::move(memory)),
        gpu_address_(gpu_address != nullptr ? gpu_address : memory_.data()) {}

  void* gpu_address() const override { return gpu_address_; }
  void* cpu_address() const override { return memory_.data(); }

 protected:
  const Buffer& memory() const { return memory_; }

 private:
  Buffer memory_;
  void* gpu_address_;
};

}  // namespace jx
