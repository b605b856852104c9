#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdint>

namespace jx::injection {

/// Memory that the tool shares with the program's processes. A process can still write here when it
/// can write no file: on a full disk, with no descriptor to spare, or after chroot.
struct ProcessTable {
  enum class Tool : std::uint32_t { Watching, Finished, Killed };

  /// A process that uses CUDA takes an entry, and the tool frees it once that process has gone.
  struct Entry {
    std::atomic<bool> is_taken;
    std::array<char, 23> file;              ///< The name of its records.
    std::atomic<std::int32_t> pid;          ///< It is set after the two above.
    std::atomic<std::int32_t> write_error;  ///< The errno, while some records are unwritten.
  };

  /// The tool holds this robust mutex while it watches, so the kernel marks it if the tool dies.
  pthread_mutex_t held_by_tool;
  std::atomic<Tool> tool;
  std::array<Entry, 500> entries;
};

}  // namespace jx::injection
