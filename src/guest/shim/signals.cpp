// While pages are guarded, SIGSEGV and SIGBUS come to us first. The program goes on seeing, setting
// and getting its own handlers.

#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "guest/shim/copying.hpp"
#include "guest/shim/interpose.hpp"
#include "guest/shim/masks.hpp"

namespace jx::shim {

std::atomic<const ShimHooks*> hooks{nullptr};

namespace {

using Action = struct sigaction;

/// A handler may read one of the pair while another thread sets the other.
struct ProgramsAction {
  std::array<Action, 2> pair;
  std::atomic<unsigned> changes;

  const Action& get() const { return pair[changes % 2]; }
};

std::array<ProgramsAction, 2> programs_actions;

/// The process that has our handler. A child of vfork shares our memory, and not our handlers.
std::atomic<pid_t> owner{0};

bool is_ours(int signal) {
  return (signal == SIGSEGV || signal == SIGBUS) && owner != 0 && owner == ::getpid();
}

ProgramsAction& programs_action(int signal) {
  return programs_actions[signal == SIGSEGV ? 0 : 1];
}

bool has(const Action& action, unsigned flag) {
  return (static_cast<unsigned>(action.sa_flags) & flag) != 0;
}

bool has_handler(const Action& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;  // NOLINT
}

void stand_in_for(int signal, const Action& action);

}  // namespace

JX_INTERPOSE(sigaction, int, (int signal, const Action* action, Action* old)) {
  Action wanted = action != nullptr ? *action : Action{};
  if (is_ours(signal)) {
    if (old != nullptr) *old = programs_action(signal).get();
    if (action != nullptr) stand_in_for(signal, wanted);
    return 0;
  }
  if (signal == SIGSEGV) return next_sigaction()(signal, action, old);
  wanted.sa_mask = real_mask(wanted.sa_mask);
  const int result = next_sigaction()(signal, action != nullptr ? &wanted : nullptr, old);
  if (result == 0 && old != nullptr) show_as_wanted(old->sa_mask);
  return result;
}

namespace {

void on_signal(int signal, siginfo_t* info, void* context) {
  const bool is_fault = info->si_code > 0;  // and not sent by kill or raise
  const ShimHooks* guard = hooks;
  if (is_fault && guard != nullptr && guard->fault(info->si_addr, copying)) return;
  copying = nullptr;  // The program's handler may jump out of the call.

  const Action action = programs_action(signal).get();
  const Action by_default{};
  sigset_t& interrupted = static_cast<ucontext_t*>(context)->uc_sigmask;
  const bool was_blocked = signal == SIGSEGV && thinks_blocked(interrupted);
  if (was_blocked && info->si_code == SI_TKILL) {
    // A handler has raised it again, to take effect when it returns.
    ::sigaddset(&interrupted, SIGSEGV);
    really_block_faults();
    ::raise(signal);
  } else if (has_handler(action) && !(is_fault && was_blocked)) {
    if (has(action, SA_RESETHAND)) own_sigaction(signal, &by_default, nullptr);
    if (has(action, SA_SIGINFO)) {
      action.sa_sigaction(signal, info, context);
    } else {
      action.sa_handler(signal);
    }
  } else if (is_fault || action.sa_handler != SIG_IGN) {  // NOLINT
    // A fault comes again by itself, and leaves a core dump that shows its own instruction.
    next_sigaction()(signal, &by_default, nullptr);
    if (!is_fault) ::raise(signal);
  }
}

/// With the program's mask and flags, so that the system calls us as it would have called it.
void stand_in_for(int signal, const Action& action) {
  ProgramsAction& kept = programs_action(signal);
  kept.pair[(kept.changes + 1) % 2] = action;
  ++kept.changes;
  Action ours = has_handler(action) ? action : Action{};
  ours.sa_sigaction = on_signal;
  // The handler may itself touch a guarded page.
  if (!has(ours, SA_NODEFER)) ::sigaddset(&ours.sa_mask, signal);
  ours.sa_mask = real_mask(ours.sa_mask);
  const unsigned flags = static_cast<unsigned>(ours.sa_flags) | SA_SIGINFO | SA_NODEFER;
  ours.sa_flags = static_cast<int>(flags & ~SA_RESETHAND);
  next_sigaction()(signal, &ours, nullptr);
}

template <class Next>
sighandler_t set_handler(Next next, int signal, sighandler_t handler, unsigned flags) {
  if (!is_ours(signal)) return next(signal, handler);
  Action action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  own_sigaction(signal, &action, &action);
  return action.sa_handler;
}

}  // namespace

JX_INTERPOSE(signal, sighandler_t, (int signal, sighandler_t handler)) {
  return set_handler(next_signal(), signal, handler, SA_RESTART);
}

// What signal() is in strict C.
JX_INTERPOSE_AS(sysv_signal, "__sysv_signal", sighandler_t, (int signal, sighandler_t handler)) {
  return set_handler(next_sysv_signal(), signal, handler, SA_RESETHAND | SA_NODEFER);
}

extern "C" __attribute__((visibility("default"))) void jetson_xfer_set_hooks_2(
    const ShimHooks* new_hooks) {
  const bool had_hooks = hooks.exchange(new_hooks) != nullptr;
  if (had_hooks == (new_hooks != nullptr)) return;
  for (const int signal : {SIGSEGV, SIGBUS}) {
    if (had_hooks) {
      next_sigaction()(signal, &programs_action(signal).get(), nullptr);
    } else {
      Action action{};
      own_sigaction(signal, nullptr, &action);
      stand_in_for(signal, action);
    }
  }
  owner = had_hooks ? 0 : ::getpid();
}

}  // namespace jx::shim
