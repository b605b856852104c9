#include "guest/inject/sampling/ticks.hpp"

#include <sys/syscall.h>
#include <sys/utsname.h>
#include <ucontext.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/read_clock.hpp"
#include "guest/inject/own_threads.hpp"
#include "guest/inject/sampling/thread_status.hpp"
#include "guest/inject/sampling/wakers.hpp"

namespace jx::inject {
namespace {

/// The kernel looks at CPU timers only at its own ticks, so it is those that set the rate.
constexpr long kTickPeriodNs = 900000;

enum class MailboxState { Empty, Filling, Full };

struct Mailbox {
  std::atomic<MailboxState> state;
  std::atomic<const Caller*> caller;
  Tick tick;
};
std::array<Mailbox, kSeats> mailboxes;

#if defined(__aarch64__)

Registers registers_in(const mcontext_t& context) {
  return {context.pc, context.sp, context.regs[29], context.regs[30]};
}

GeneralRegisters general_registers_in(const mcontext_t& context) {
  GeneralRegisters values = {};
  std::copy(std::begin(context.regs), std::end(context.regs), values.begin());
  return values;
}

#else

Registers registers_in(const mcontext_t& context) {
  const auto value = [&](int which) { return static_cast<Address>(context.gregs[which]); };
  return {value(REG_RIP), value(REG_RSP), value(REG_RBP)};
}

GeneralRegisters general_registers_in(const mcontext_t& context) {
  GeneralRegisters values = {};
  std::size_t number = 0;
  for (const int which : {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                          REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15}) {
    values[number++] = static_cast<Address>(context.gregs[which]);
  }
  return values;
}

#endif

void fill_tick(Tick& tick, const mcontext_t& context, const Caller* caller) {
  // An epilogue's rules still name what it has popped, which a signal leaves alone on x86-64.
  constexpr Address kRedZone = 128;
  tick.id = current_thread_id();
  tick.monotonic_ns = read_clock_ns(CLOCK_MONOTONIC);
  tick.registers = registers_in(context);
  tick.faults = fault_evidence(tick.id, tick.registers.instruction, general_registers_in(context));
  tick.is_in_blocking_call = caller != nullptr && caller->is_blocked_at(Caller::kReturn);
  if (tick.is_in_blocking_call) return;
  tick.stack_start = tick.registers.stack_pointer - kRedZone;
  tick.stack_bytes = copy_own_memory(tick.stack_start, tick.stack.data(), tick.stack.size());
}

/// This is SIGURG's handler, on the program's thread. It takes no lock and follows no pointer.
void on_tick(int /*signal*/, siginfo_t* info, void* context) {
  const auto seat = static_cast<std::size_t>(info->si_value.sival_int);
  if (info->si_code != SI_TIMER || seat >= kSeats) return;
  Mailbox& mailbox = mailboxes[seat];
  MailboxState empty = MailboxState::Empty;
  if (!mailbox.state.compare_exchange_strong(empty, MailboxState::Filling)) return;
  const int saved_errno = errno;
  fill_tick(mailbox.tick, static_cast<const ucontext_t*>(context)->uc_mcontext, mailbox.caller);
  errno = saved_errno;
  mailbox.state = MailboxState::Full;
}

/// From Linux 5.17 a CPU timer fires as its thread returns to user mode. Before, it fires at once,
/// even inside a system call that is about to sleep, so only time in user mode may count.
std::optional<CpuClock> find_harmless_clock() {
  utsname system{};
  ::uname(&system);
  char* rest = nullptr;
  const long major = std::strtol(system.release, &rest, 10);
  const auto version = std::make_pair(major, *rest == '.' ? std::strtol(rest + 1, nullptr, 10) : 0);
  if (version < std::make_pair(4L, 9L)) return std::nullopt;
  return version < std::make_pair(5L, 17L) ? CpuClock::User : CpuClock::Exact;
}

std::optional<CpuClock> harmless_clock() {
  static const std::optional<CpuClock> clock = find_harmless_clock();
  return clock;
}

}  // namespace

bool can_tick() {
  struct sigaction before = {};
  if (!harmless_clock() || ::sigaction(SIGURG, nullptr, &before) != 0) return false;
  if (before.sa_handler != SIG_DFL) return before.sa_sigaction == on_tick;
  struct sigaction ours = {};
  ours.sa_sigaction = on_tick;
  ours.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  ::sigfillset(&ours.sa_mask);
  if (::sigaction(SIGURG, &ours, &before) != 0) return false;
  if (before.sa_handler == SIG_DFL) return true;
  ::sigaction(SIGURG, &before, nullptr);  // The program has set its own in between.
  return false;
}

TickTimer::TickTimer(std::size_t seat, pid_t id, const Caller* caller) : seat_(seat), id_(id) {
  mailboxes[seat].caller = caller;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGURG;
  event.sigev_value.sival_int = static_cast<int>(seat);
  event._sigev_un._tid = id;
  // An older C library has these functions in a library that the program may not have loaded.
  const clockid_t clock = cpu_clock_of(id, harmless_clock().value_or(CpuClock::User));
  if (::syscall(SYS_timer_create, clock, &event, &timer_) != 0) timer_ = -1;
  const itimerspec period{{0, kTickPeriodNs}, {0, kTickPeriodNs}};
  if (timer_ >= 0) ::syscall(SYS_timer_settime, timer_, 0, &period, nullptr);
}

TickTimer::~TickTimer() {
  if (timer_ >= 0) ::syscall(SYS_timer_delete, timer_);
}

const Tick* TickTimer::peek() const {
  const Mailbox& mailbox = mailboxes[seat_];
  if (mailbox.state != MailboxState::Full) return nullptr;
  if (mailbox.tick.id == id_) return &mailbox.tick;
  release();  // It is from the thread that had the seat before.
  return nullptr;
}

void TickTimer::release() const {
  mailboxes[seat_].state = MailboxState::Empty;
}

}  // namespace jx::inject
