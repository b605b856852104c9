#pragma once

#include "commands/bench/link.hpp"
#include "core/model/strategy_info.hpp"
#include "gpu/cuda/stream.hpp"
#include "gpu/strategies/strategy.hpp"

namespace jx {

/// A strategy that copies moves the data by that copy alone. Where the CPU and GPU share a buffer,
/// a kernel copies between it and device memory.
class CudaLink : public Link {
 public:
  CudaLink(std::unique_ptr<Strategy> strategy, Crossing crossing, std::size_t bytes);
  ~CudaLink() override;

  void* host_data() override { return strategy_->cpu_address(); }
  void fill_device(std::uint32_t seed) override;
  bool device_holds(std::uint32_t seed) override;
  void to_host() override;
  void reclaim() override;
  void to_device() override;

 private:
  void* device_data() const { return copies_ ? strategy_->gpu_address() : device_.data(); }

  Stream stream_;
  std::unique_ptr<Strategy> strategy_;
  Crossing crossing_;
  bool copies_;
  std::size_t bytes_;
  Buffer device_;
  Buffer differs_;
};

}  // namespace jx
