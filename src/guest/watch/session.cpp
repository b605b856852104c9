#include "guest/watch/session.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include "guest/guard/roomy_stack.hpp"
#include "guest/watch/touches.hpp"

namespace jx {
namespace {

std::atomic<Session*> the_session{nullptr};

/// This needs no destructor, so it can be used while its thread ends.
struct ThreadsPart {
  bool has_lock;
  bool inside_driver;
  FaultMemory faults;
};
thread_local ThreadsPart thread_part{};

struct Fault {
  Address address;
  const Copying* copying;
  CallStack stack;
  bool is_drivers;
  bool is_ours;
};

void examine(void* argument) {
  Fault& fault = *static_cast<Fault*>(argument);
  Session& session = *the_session;
  const auto start = TimeBudget::Clock::now();
  // A host function has the driver among its callers, and is the program's all the same.
  const bool is_drivers =
      fault.is_drivers || (session.services().passes_through_driver(fault.stack) &&
                           !session.lock()->runs_host_function());
  std::optional<FaultingCode> culprit;
  if (!is_drivers && session.check_callbacks_still_arrive()) {
    culprit = FaultingCode{session.services().site_of(fault.stack),
                           session.string_functions().are_among(fault.stack),
                           session.services().is_helper_thread(), fault.copying};
  }
  const Session::Locked watcher = session.lock();
  watcher->budget().charge_since(start);
  fault.is_ours = handle_fault(*watcher, fault.address, culprit, thread_part.faults);
  if (!fault.is_ours) watcher->log().publish();
}

bool on_fault(const void* pointer, const Copying* copying) {
  const Address address = address_of(pointer);
  const Session* session = the_session;
  if (session == nullptr || !session->may_be_watched(AddressRange::of(address, 1)) ||
      thread_part.has_lock) {
    return false;
  }
  const bool is_drivers = thread_part.inside_driver || InGuestCode::is_active();
  const InGuestCode in_guest_code;
  Fault fault{address, copying, current_stack(), is_drivers, false};
  call_with_room(examine, &fault);
  return fault.is_ours;
}

/// A send reads its memory from the start, and a receive is known to write it only at the end.
void judge(Session& session, const Loan& loan, std::size_t bytes) {
  if (!loan.is_hazard || bytes == 0 || !session.check_callbacks_still_arrive()) return;
  ProcessServices& services = session.services();
  const EarlierCall by{services.site_of(current_stack()),
                       services.name_number(loan.memory.function)};
  judge_loan(*session.lock(), loan, bytes, by);
}

void* on_lend(void* loans, const SyscallMemory& memory) {
  Session* session = the_session;
  if (session == nullptr ||
      !session->may_be_watched(AddressRange::of(address_of(memory.data), memory.bytes)) ||
      InGuestCode::is_active()) {
    return loans;
  }
  const InGuestCode in_guest_code;
  std::unique_ptr<Loan> loan = lend(*session->lock(), memory);
  if (!loan) return loans;
  loan->is_hazard = loan->is_hazard && !thread_part.inside_driver;
  if (!memory.written) judge(*session, *loan, memory.bytes);
  loan->earlier = static_cast<Loan*>(loans);
  return loan.release();
}

void on_take_back(void* loans, std::size_t transferred) {
  Session* session = the_session;
  const InGuestCode in_guest_code;
  for (auto* next = static_cast<Loan*>(loans); next != nullptr && session != nullptr;) {
    const std::unique_ptr<Loan> loan(next);
    const SyscallMemory& memory = loan->memory;
    if (memory.written && transferred > memory.place) {
      judge(*session, *loan, std::min(memory.bytes, transferred - memory.place));
    }
    take_back(*session->lock(), *loan);
    next = loan->earlier;
  }
}

/// No other thread may be halfway through a change as the process is copied.
struct Forking {
  InGuestCode in_guest_code;
  Session::Locked watcher{*the_session};
};
thread_local Forking* forking = nullptr;

void before_fork() {
  if (the_session != nullptr && !thread_part.has_lock) forking = new Forking;
}

void after_fork() {
  delete std::exchange(forking, nullptr);
}

constexpr ShimHooks kHooks = {on_fault, on_lend, on_take_back};

}  // namespace

void set_inside_driver(bool inside) {
  thread_part.inside_driver = inside;
}

Session::Locked::Locked(Session& session) : session_(session) {
  session_.mutex_.lock();
  thread_part.has_lock = true;
}

Session::Locked::~Locked() {
  thread_part.has_lock = false;
  session_.mutex_.unlock();
}

Session::Session(bool managed_is_exclusive, ProcessServices& services, TimeBudget budget)
    : services_(services),
      set_hooks_(reinterpret_cast<SetShimHooks>(::dlsym(RTLD_DEFAULT, kSetShimHooksName))),
      watcher_(managed_is_exclusive, services, budget) {}

Session& Session::start(bool managed_is_exclusive, ProcessServices& services, TimeBudget budget) {
  auto* session = new Session(managed_is_exclusive, services, budget);
  the_session = session;
  if (!session->can_guard()) {
    session->watcher_.guard().give_up();
    session->watcher_.log().count(Counted::NoShim);
    return *session;
  }
  session->set_hooks_(&kHooks);
  ::pthread_atfork(before_fork, after_fork, [] {
    if (Session* inherited = the_session.exchange(nullptr)) {
      inherited->watcher_.guard().give_up();
      inherited->set_hooks_(nullptr);
    }
    after_fork();
  });
  return *session;
}

Session* Session::current() {
  return the_session;
}

bool Session::check_callbacks_still_arrive() {
  if (services_.callbacks_still_arrive()) return true;
  const Locked watcher = lock();
  watcher->guard().give_up();
  watcher->log().count(Counted::Detached);
  return false;
}

}  // namespace jx
