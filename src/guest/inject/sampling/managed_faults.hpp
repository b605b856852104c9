#pragma once

#include <sys/types.h>

#include "guest/inject/driver_calls.hpp"
#include "guest/inject/sampling/memory_operands.hpp"

namespace jx::inject {

// The kernel does not say where a thread's page faults were. They are taken to be in managed memory
// if a tick finds the thread in the kernel, for an instruction that touches such memory, and its
// faults are slow.

/// Keeps the table of managed allocations. It is for a successful call, on the program's thread.
void follow_managed_memory(const DriverCall& form, const Arguments& given);
bool has_managed_memory();

/// A thread's counts since it started, as of one tick. All are 0 while there is no managed memory.
struct FaultEvidence {
  std::uint64_t faults;
  std::uint64_t cpu_ns;
  std::uint64_t user_ns;  ///< The kernel's ticks bill these two, so they tell the mode at a tick.
  std::uint64_t user_and_system_ns;
  Address instruction;
  GeneralRegisters registers;
};

/// The calling thread's, whose id this is. A signal handler may call it.
FaultEvidence fault_evidence(pid_t id, Address instruction, const GeneralRegisters& registers);

/// How much of a thread's time between two ticks went on faults in managed memory.
std::uint64_t managed_fault_ns(const FaultEvidence& before, const FaultEvidence& now);

}  // namespace jx::inject
