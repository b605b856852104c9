#include "os/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace jx {
namespace {

std::atomic<bool> flag{false};

void raise_flag(int /*signal*/) {
  flag = true;
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = raise_flag;
  action.sa_flags = SA_RESTART;  // the driver's system calls must not fail on our account
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

bool interrupted() {
  return flag;
}

}  // namespace jx
