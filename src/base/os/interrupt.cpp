#include "base/os/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace jx {
namespace {

std::atomic<bool> flag{false};
std::atomic<bool> from_terminal{false};

void raise_flag(int /*signal*/, siginfo_t* info, void* /*context*/) {
  from_terminal = info->si_code == SI_KERNEL;
  flag = true;
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_sigaction = raise_flag;
  action.sa_flags =
      SA_SIGINFO | SA_RESTART;  // the driver's system calls must not fail on our account
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

bool interrupted() {
  return flag;
}

bool interrupted_from_terminal() {
  return from_terminal;
}

void forget_interrupt() {
  flag = from_terminal = false;
}

}  // namespace jx
