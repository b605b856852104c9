#pragma once

#include <bitset>

#include "guest/inject/sampling/python_threads.hpp"
#include "guest/inject/sampling/ticks.hpp"

namespace jx::inject {

/// Turns other threads' stacks into the numbers of sites, or 0 where there is none to be had. It is
/// made on a thread of the program's, and then only the sampler's thread uses it.
class SampleSites {
 public:
  SampleSites();

  /// Nothing if the thread is not running Python.
  std::optional<std::uint32_t> of_python_thread(pid_t id);
  std::uint32_t of_sleep(const Registers& registers);
  std::uint32_t of_tick(const Tick& tick);

  /// Whether the futex is the interpreter's own, as the GIL's is. A program's locks are on the
  /// heap.
  bool is_interpreters(Address futex);

  /// Has what is remembered of Python's threads and code checked again.
  void distrust() { python_.distrust(); }

 private:
  template <class Make>
  std::uint32_t site_with(std::uint64_t key, Make make);
  std::uint32_t of_native_stack(std::vector<Address> stack);

  LiveMemory memory_;
  PythonThreads python_;
  Unwinder unwinder_;
  AddressRange interpreter_;
  std::unordered_map<std::uint64_t, std::uint32_t> sites_;
  std::bitset<1U << 20U> seen_once_;
};

}  // namespace jx::inject
