#pragma once

#include <array>
#include <string>

#include "guest/guard/address_range.hpp"

namespace jx::inject {

/// Has the kernel copy this process's memory, so that a bad address is no fault. Returns how many
/// bytes there were before the first that cannot be read. A signal handler may call it.
std::size_t copy_own_memory(Address from, void* to, std::size_t count);

/// Reads memory that other threads may change or unmap at any time. It keeps the blocks that it has
/// read until `forget`. Only the sampler's thread uses it.
class LiveMemory {
 public:
  void forget() { ++era_; }

  bool read(Address from, void* to, std::size_t count);

  /// Zero if it cannot be read.
  template <class T>
  T at(Address address) {
    T value{};
    return read(address, &value, sizeof value) ? value : T{};
  }

  /// Empty if they cannot all be read.
  std::string bytes_at(Address address, std::size_t count);

 private:
  static constexpr std::size_t kBlockBytes = 1024;

  struct Block {
    Address start = 0;
    std::uint64_t era = 0;
    bool is_readable = false;
    std::array<char, kBlockBytes> bytes = {};
  };

  const Block& block_at(Address start);

  std::uint64_t era_ = 1;
  std::array<Block, 61> blocks_;
};

}  // namespace jx::inject
