#pragma once

#include <ctime>
#include <optional>
#include <vector>

#include "guest/inject/sampling/unwinder.hpp"

namespace jx::inject {

// What the kernel tells of this process's threads, by their ids. None of it interrupts them.

/// The kernel's own numbers for a thread's clocks. The first two may move only at its timer's
/// ticks.
enum class CpuClock : unsigned { UserAndSystem, User, Exact };

clockid_t cpu_clock_of(pid_t id, CpuClock which);
std::uint64_t cpu_ns_of(pid_t id, CpuClock which = CpuClock::Exact);
bool has_ended(pid_t id);

std::vector<pid_t> thread_ids();

struct ThreadStatus {
  bool is_asleep = false;  ///< A thread that waits for a core is not.
  std::optional<Registers> registers = {};
  Address futex = 0;  ///< The one that it waits on, if any.
};

/// Under gVisor, or in a process that may not be dumped, it has only `is_asleep`.
ThreadStatus status_of(pid_t id);

/// True too if that cannot be told.
bool blocks_signal(pid_t id, int signal);

/// Gives the calling thread an empty table of descriptors where the system allows, so that the
/// program can neither see nor close what it opens.
void take_own_descriptors();

}  // namespace jx::inject
