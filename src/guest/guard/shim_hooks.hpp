#pragma once

#include <cstddef>
#include <cstdint>

namespace jx {

// Between the preloaded shim, which stands in front of the C library, and whoever guards pages.

/// Memory that a system call is about to be given.
struct SyscallMemory {
  /// For `place`: the call's addresses, lengths and headers, which are opened and never reported.
  static constexpr std::size_t kNotPayload = SIZE_MAX;

  const char* function;
  const void* data;
  std::size_t bytes;
  bool written;
  /// How much the call has to transfer before it comes to this memory.
  std::size_t place;
};

/// The arguments of a call of memcpy or memmove.
struct Copying {
  const void* to;
  const void* from;
  std::size_t bytes;
};

struct ShimHooks {
  /// From the handler of SIGSEGV or SIGBUS. If true, the instruction is tried again; otherwise the
  /// signal takes its course. `copying` is null unless the thread is in such a call.
  bool (*fault)(const void* address, const Copying* copying);
  /// Keeps the memory open. Returns the call's loans so far, which start as null.
  void* (*lend)(void* loans, const SyscallMemory& memory);
  /// Never called if the thread is cancelled or jumps out, and the memory then stays open.
  void (*take_back)(void* loans, std::size_t transferred);
};

/// Starts the shim's work, or with null ends it.
using SetShimHooks = void (*)(const ShimHooks* hooks);
constexpr const char* kSetShimHooksName = "jetson_xfer_set_hooks_2";

}  // namespace jx
