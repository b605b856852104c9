#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <vector>

namespace jx::inject {

/// What a thread that makes CUDA calls tells the sampler. Only that thread changes it.
class alignas(64) Caller {
 public:
  static constexpr std::uint64_t kReturn = ~std::uint64_t{0};

  /// The thread waits for CUDA until this time, or until its call returns. 0 ends the wait.
  void block_until(std::uint64_t ns) { blocked_until_ns_.store(ns, std::memory_order_relaxed); }

  bool is_blocked_at(std::uint64_t ns) const {
    return ns <= blocked_until_ns_.load(std::memory_order_relaxed);
  }

  std::atomic<pid_t> id{0};  ///< 0 while the entry is free.
  std::atomic<std::uint32_t> number{0};

 private:
  std::atomic<std::uint64_t> blocked_until_ns_{0};
};

/// An entry for the calling thread. If all are taken, it is one that the sampler never reads.
Caller& add_caller(std::uint32_t number);

// Only the sampler's thread calls these.
bool has_new_callers();
/// Frees the entries of the threads that have ended, and gives the others.
std::vector<const Caller*> living_callers();

/// The number of a thread that has made no CUDA call.
std::uint32_t number_without_calls(pid_t id);

}  // namespace jx::inject
