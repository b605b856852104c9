#include "guest/watch/session.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>

#include <cerrno>
#include <csignal>

#include "guest/guard/roomy_stack.hpp"
#include "guest/watch/touches.hpp"

namespace jx {
namespace {

std::atomic<Session*> the_session{nullptr};

/// Needs no destructor, so it can be used while its thread ends.
struct ThreadsPart {
  int intrusions;
  bool has_lock;
  bool inside_driver;
  FaultMemory faults;
};
thread_local ThreadsPart thread_part{};

/// Past the shim, which would take this for the program's own wish.
std::uint64_t change_signal_mask(int how, std::uint64_t mask) {
  std::uint64_t old = 0;
  ::syscall(SYS_rt_sigprocmask, how, &mask, &old, sizeof mask);
  return old;
}

struct Fault {
  Address address;
  CallStack stack;
  bool is_drivers;
  bool is_ours;
};

void examine(void* argument) {
  Fault& fault = *static_cast<Fault*>(argument);
  Session& session = *the_session;
  const auto start = Budget::Clock::now();
  // A host function has the driver among its callers, and is the program's all the same.
  const bool is_drivers =
      fault.is_drivers || (session.surroundings().passes_through_driver(fault.stack) &&
                           !session.lock()->runs_host_function());
  std::optional<Culprit> culprit;
  if (!is_drivers && session.confirm_hearing()) {
    culprit = Culprit{session.surroundings().site_of(fault.stack),
                      session.string_functions().are_among(fault.stack)};
  }
  const Session::Locked watcher = session.lock();
  watcher->budget().charge_since(start);
  fault.is_ours = handle_fault(*watcher, fault.address, culprit, thread_part.faults);
  if (!fault.is_ours) watcher->ledger().publish();
}

bool on_fault(const void* pointer) {
  const Address address = address_of(pointer);
  const Session* session = the_session;
  if (session == nullptr || !session->may_be_watched(AddressRange::of(address, 1)) ||
      thread_part.has_lock) {
    return false;
  }
  const bool is_drivers = thread_part.inside_driver || Intrusion::is_under_way();
  const Intrusion intrusion;
  Fault fault{address, current_stack(), is_drivers, false};
  call_with_room(examine, &fault);
  return fault.is_ours;
}

/// A send reads its memory from the start, and a receive is known to write it only at the end.
void judge(Session& session, const Loan& loan, std::size_t bytes) {
  if (!loan.is_hazard || bytes == 0 || !session.confirm_hearing()) return;
  Surroundings& surroundings = session.surroundings();
  const Id tag = tag_of(surroundings.site_of(current_stack()),
                        surroundings.name_number(loan.lending.function));
  judge_loan(*session.lock(), loan, bytes, tag);
}

void* on_lend(void* loans, const Lending& lending) {
  Session* session = the_session;
  if (session == nullptr ||
      !session->may_be_watched(AddressRange::of(address_of(lending.data), lending.bytes)) ||
      Intrusion::is_under_way()) {
    return loans;
  }
  const Intrusion intrusion;
  std::unique_ptr<Loan> loan = lend(*session->lock(), lending);
  if (!loan) return loans;
  loan->is_hazard = loan->is_hazard && !thread_part.inside_driver;
  if (!lending.written) judge(*session, *loan, lending.bytes);
  loan->earlier = static_cast<Loan*>(loans);
  return loan.release();
}

void on_take_back(void* loans, std::size_t transferred) {
  Session* session = the_session;
  const Intrusion intrusion;
  for (auto* next = static_cast<Loan*>(loans); next != nullptr && session != nullptr;) {
    const std::unique_ptr<Loan> loan(next);
    const Lending& lending = loan->lending;
    if (lending.written && transferred > lending.place) {
      judge(*session, *loan, std::min(lending.bytes, transferred - lending.place));
    }
    take_back(*session->lock(), *loan);
    next = loan->earlier;
  }
}

/// No other thread may be halfway through a change as the process is copied.
struct Forking {
  Intrusion intrusion;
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

Intrusion::Intrusion() : errno_(errno) {
  constexpr std::uint64_t kFaults = 1U << (SIGSEGV - 1U) | 1U << (SIGBUS - 1U);
  signals_ = change_signal_mask(SIG_BLOCK, ~kFaults);
  ++thread_part.intrusions;
}

Intrusion::~Intrusion() {
  --thread_part.intrusions;
  change_signal_mask(SIG_SETMASK, signals_);
  errno = errno_;
}

bool Intrusion::is_under_way() {
  return thread_part.intrusions > 0;
}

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

Session::Session(bool managed_is_exclusive, Surroundings& surroundings, Budget budget)
    : surroundings_(surroundings),
      set_hooks_(reinterpret_cast<SetShimHooks>(::dlsym(RTLD_DEFAULT, kSetShimHooksName))),
      watcher_(managed_is_exclusive, surroundings, budget) {}

Session& Session::start(bool managed_is_exclusive, Surroundings& surroundings, Budget budget) {
  auto* session = new Session(managed_is_exclusive, surroundings, budget);
  the_session = session;
  if (!session->can_guard()) {
    session->watcher_.guard().give_up();
    session->watcher_.ledger().count(Counted::NoShim);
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

bool Session::confirm_hearing() {
  if (surroundings_.still_hears_calls()) return true;
  const Locked watcher = lock();
  watcher->guard().give_up();
  watcher->ledger().count(Counted::Detached);
  return false;
}

}  // namespace jx
