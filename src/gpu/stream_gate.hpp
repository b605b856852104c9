#pragma once

#include "gpu/cuda/memory.hpp"
#include "gpu/kernels/hold.hpp"

namespace jx {

/// Holds a stream while work is enqueued, so that the work then runs as if enqueueing were free.
class StreamGate {
 public:
  /// The gate opens by itself after this long, so a call that waits for the stream does return.
  static constexpr long long kLongestHoldNs = 250'000'000;

  StreamGate() { open(); }

  /// Does not block.
  void close(cudaStream_t stream) {
    JX_CUDA(launch_hold(on_device_, ++ticket_, kLongestHoldNs, stream));
  }

  void open() const { __atomic_store_n(flag_.as<unsigned>(), ticket_, __ATOMIC_SEQ_CST); }

 private:
  Buffer flag_ = pinned_memory(sizeof(unsigned), cudaHostAllocMapped);
  const unsigned* on_device_ = static_cast<const unsigned*>(device_address(flag_));
  unsigned ticket_ = 0;
};

}  // namespace jx
