#include "guest/inject/sampling/managed_faults.hpp"

#include <sys/resource.h>

#include <atomic>

#include "guest/inject/sampling/live_memory.hpp"
#include "guest/inject/sampling/thread_status.hpp"

namespace jx::inject {
namespace {

/// An ordinary fault takes a microsecond or two, and one that goes to the GPU's driver far longer.
constexpr std::uint64_t kQuickestManagedFaultNs = 5000;

/// An entry is free while its start is 0.
struct ManagedEntry {
  std::atomic<Address> begin;
  std::atomic<Address> end;
};
std::array<ManagedEntry, 1024> managed_entries;
std::atomic<int> managed_allocations{0};

void add_managed(AddressRange range) {
  for (ManagedEntry& entry : managed_entries) {
    if (Address none = 0; !entry.begin.compare_exchange_strong(none, range.begin)) continue;
    entry.end = range.end;
    ++managed_allocations;
    return;
  }
}

void remove_managed(Address begin) {
  for (ManagedEntry& entry : managed_entries) {
    if (entry.begin != begin) continue;
    entry.end = 0;
    entry.begin = 0;
    --managed_allocations;
  }
}

bool is_managed(Address address) {
  return std::any_of(managed_entries.begin(), managed_entries.end(),
                     [&](const ManagedEntry& entry) {
                       const AddressRange range{entry.begin, entry.end};
                       return range.begin != 0 && range.contains(address);
                     });
}

/// Any other register may hold a managed address too, left there by a caller.
bool touches_managed_memory(const FaultEvidence& evidence) {
  InstructionBytes bytes = {};
  if (copy_own_memory(evidence.instruction, bytes.data(), bytes.size()) == 0) return false;
#if defined(__aarch64__)
  const MemoryOperands operands = aarch64_operands(bytes, evidence.registers);
#else
  const MemoryOperands operands = x86_operands(bytes, evidence.registers);
#endif
  return std::any_of(operands.begin(), operands.end(), is_managed);
}

}  // namespace

void follow_managed_memory(const DriverCall& form, const Arguments& given) {
  if (form.kind == CallKind::Allocate && (form.flags & call_flag::kManaged) != 0) {
    if (const Address made = given.at(arg::Made))
      add_managed(AddressRange::of(made, given[arg::Count]));
  } else if (form.kind == CallKind::Free && has_managed_memory() && given[arg::Subject] != 0) {
    remove_managed(given[arg::Subject]);
  }
}

bool has_managed_memory() {
  return managed_allocations > 0;
}

FaultEvidence fault_evidence(pid_t id, Address instruction, const GeneralRegisters& registers) {
  rusage usage{};
  if (!has_managed_memory() || ::getrusage(RUSAGE_THREAD, &usage) != 0) return {};
  return {static_cast<std::uint64_t>(usage.ru_minflt + usage.ru_majflt),
          cpu_ns_of(id),
          cpu_ns_of(id, CpuClock::User),
          cpu_ns_of(id, CpuClock::UserAndSystem),
          instruction,
          registers};
}

std::uint64_t managed_fault_ns(const FaultEvidence& before, const FaultEvidence& now) {
  if (before.cpu_ns == 0 || now.faults <= before.faults) return 0;
  const std::uint64_t billed_ns = now.user_and_system_ns - before.user_and_system_ns;
  const std::uint64_t user_ns = now.user_ns - before.user_ns;
  if (billed_ns <= user_ns || !touches_managed_memory(now)) return 0;
  const double in_kernel = 1 - static_cast<double>(user_ns) / static_cast<double>(billed_ns);
  const auto ns =
      static_cast<std::uint64_t>(in_kernel * static_cast<double>(now.cpu_ns - before.cpu_ns));
  return ns / (now.faults - before.faults) >= kQuickestManagedFaultNs ? ns : 0;
}

}  // namespace jx::inject
