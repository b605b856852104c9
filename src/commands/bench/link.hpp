#pragma once

#include <cstdint>

namespace jx {

/// What a sweep needs from a GPU: one strategy's buffer, and as much device memory. The data is
/// that of workload/pattern.hpp. Every call that involves the GPU blocks until it is idle.
class Link {
 public:
  virtual ~Link() = default;

  virtual void* host_data() = 0;

  virtual void fill_device(std::uint32_t seed) = 0;
  virtual bool device_holds(std::uint32_t seed) = 0;

  /// Moves device memory to the buffer, and returns when the CPU may read.
  virtual void to_host() = 0;

  /// Takes the buffer back, where a strategy hands it over, so that the CPU may write.
  virtual void reclaim() = 0;

  /// Moves what the CPU wrote, and returns when the data is in device memory.
  virtual void to_device() = 0;
};

}  // namespace jx
