#include "base/os/interrupt.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <optional>

#include "base/os/clock.hpp"

namespace jx {
namespace {

std::atomic<bool> flag{false};
std::atomic<bool> from_terminal{false};
std::atomic<int> sigints{0};

void raise_flag(int signal, siginfo_t* info, void* /*context*/) {
  from_terminal = signal == SIGINT && info->si_code == SI_KERNEL;
  if (signal == SIGINT) ++sigints;
  flag = true;
}

bool is_ignored(int signal) {
  struct sigaction action {};
  ::sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  // The driver's system calls must not fail on our account.
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  ::sigaction(signal, &action, nullptr);
}

/// A terminal that has gone is left out: a job that got no signal for it was disowned on purpose.
bool is_output_a_closed_pipe() {
  pollfd output{STDOUT_FILENO, 0, 0};
  struct stat status {};
  return ::poll(&output, 1, 0) == 1 && ::fstat(STDOUT_FILENO, &status) == 0 &&
         (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

}  // namespace

void catch_interrupts() {
  handle(SIGINT, raise_flag);
  handle(SIGTERM, raise_flag);
  if (!is_ignored(SIGHUP)) handle(SIGHUP, raise_flag);
}

void stop_catching_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (!is_ignored(signal)) std::signal(signal, SIG_DFL);
  }
}

void survive_failed_writes() {
  // Unlike SIG_IGN, a handler does not outlast exec.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (!is_ignored(signal)) handle(signal, [](int, siginfo_t*, void*) {});
  }
}

void watch_for_closed_output() {
  constexpr double kDelayUs = 5e6;
  static std::optional<double> closed_at_us;
  if (!closed_at_us && is_output_a_closed_pipe()) closed_at_us = now_us();
  if (closed_at_us && now_us() > *closed_at_us + kDelayUs && !is_ignored(SIGHUP)) flag = true;
}

bool interrupted() {
  return flag;
}

bool interrupted_from_terminal() {
  return from_terminal;
}

int sigint_count() {
  return sigints;
}

void forget_interrupt() {
  flag = from_terminal = false;
}

}  // namespace jx
