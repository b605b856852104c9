#pragma once

#include "guest/guard/shim_hooks.hpp"
#include "guest/watch/watcher.hpp"

namespace jx {

// The two ways in which the CPU comes to held memory: a fault, and a system call.

/// What one thread's earlier faults were. This needs no constructor or destructor.
struct FaultMemory {
  Address address;
  PageGuard::Moment page_changed_at;
  std::array<Address, 2> last_page;  ///< That it opened for reading, and for writing.
};

/// The program's code that faulted.
struct FaultingCode {
  std::uint32_t site;
  bool is_string_function;
  bool is_helper_thread;
  const Copying* copying;  ///< Null unless the code is memcpy or memmove.
};

/// Judges the fault and opens what it needs. Returns false if it is not of our making. With no
/// `culprit`, it is the driver's own access, and no hazard.
bool handle_fault(Watcher& watcher, Address address, std::optional<FaultingCode> culprit,
                  FaultMemory& memory);

/// One range that a system call has borrowed, and the ones before it.
struct Loan {
  SyscallMemory memory;
  std::vector<AddressRange> pages;
  std::uint64_t serial = 0;  ///< Work that came later is no hazard: the call may have come first.
  bool is_hazard = false;
  Address first_change = 0;  ///< By a kernel, before the call.
  Loan* earlier = nullptr;
};

/// Nothing if the range is in no buffer that is ours to look at.
std::unique_ptr<Loan> lend(Watcher& watcher, const SyscallMemory& memory);

/// Judges the first `bytes` of the loan.
void judge_loan(Watcher& watcher, const Loan& loan, std::size_t bytes, const EarlierCall& by);

void take_back(Watcher& watcher, const Loan& loan);

}  // namespace jx
