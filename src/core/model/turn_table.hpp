#pragma once

#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bitset>
#include <cstdlib>

#include "core/model/injection.hpp"
#include "core/model/recording.hpp"

namespace jx::injection {

/// Memory that `compare --live` shares with one of its two programs. The tool posts `go` for a
/// turn, and the program posts `done` after it. Whoever has been posted to last owns the plain
/// fields.
struct TurnTable {
  enum class Phase : std::uint32_t {
    Starting,  ///< The program waits at its first launch.
    Tracing,   ///< It runs by itself, and is traced.
    Timing,    ///< It is no longer traced, and runs only in its turns.
    Released,  ///< It runs freely, and is about to be stopped.
  };

  /// The time that `bench` gives for each frame.
  enum class Figure : std::uint32_t { Consumed, Delivered, Frame };

  static constexpr std::uint32_t kMostFrames = 4096;

  std::atomic<Phase> phase;
  std::atomic<bool> has_launched;
  std::atomic<bool> lacked_memory;  ///< The driver has refused an allocation.
  sem_t go;
  sem_t done;

  // The tool sets these four before the phase is Timing. They say which calls end a frame.
  std::int32_t looping_pid;
  std::bitset<kMostNamesOrSites + 1> sites;
  bool ends_in_copy;
  std::uint32_t calls_in_frame;

  // `bench` knows its own frames, and has a kind of them for each row.
  std::atomic<bool> is_bench;
  std::atomic<bool> is_paced;
  Figure figure;
  std::array<char, 16384> row_ids;  ///< They are separated by spaces.

  // The tool asks for a turn with these.
  std::uint32_t row;
  std::uint32_t frames;

  /// A turn begins on this core, and leaves here the one on which it ended. -1 is none.
  std::int32_t core;

  // The program answers with these.
  std::int32_t held_pid;
  std::uint64_t frames_so_far;
  std::array<double, kMostFrames> frame_us;
  std::atomic<std::uint32_t> other_calls;  ///< Copies and syncs since the last frame's end.

  /// The table of the comparison that has started this process, or null.
  static TurnTable* of_this_process() {
    const char* path = std::getenv(kTurnsVariable);
    const int fd = path != nullptr ? ::open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0) return nullptr;
    void* memory = ::mmap(nullptr, sizeof(TurnTable), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    ::close(fd);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return memory != MAP_FAILED ? static_cast<TurnTable*>(memory) : nullptr;
  }

  /// Ends the program's turn, and blocks until its next. Returns false once it has been released.
  bool wait_for_turn() {
    held_pid = ::getpid();
    core = ::sched_getcpu();
    ::sem_post(&done);
    while (phase != Phase::Released && ::sem_wait(&go) != 0) {
    }
    if (phase == Phase::Released) return false;
    move_to_core();
    return true;
  }

 private:
  /// The thread does not stay pinned, since the threads that it starts would inherit that.
  void move_to_core() const {
    cpu_set_t allowed;
    if (core < 0 || core == ::sched_getcpu()) return;
    const auto wanted = static_cast<std::size_t>(core);
    if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0 || !CPU_ISSET(wanted, &allowed))
      return;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(wanted, &only);
    ::sched_setaffinity(0, sizeof only, &only);
    ::sched_setaffinity(0, sizeof allowed, &allowed);
  }
};

}  // namespace jx::injection
