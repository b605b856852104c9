#include "guest/guard/in_guest_code.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace jx {
namespace {

thread_local int guest_depth = 0;

/// This goes past the shim, which would take the change for the program's own wish.
std::uint64_t change_signal_mask(int how, std::uint64_t mask) {
  std::uint64_t old = 0;
  ::syscall(SYS_rt_sigprocmask, how, &mask, &old, sizeof mask);
  return old;
}

}  // namespace

InGuestCode::InGuestCode() : errno_(errno) {
  constexpr std::uint64_t kFaults = 1U << (SIGSEGV - 1U) | 1U << (SIGBUS - 1U);
  // glibc's setuid waits for every thread to take signal 33, and a new thread inherits this mask.
  constexpr std::uint64_t kChangeOfUser = std::uint64_t{1} << (33U - 1U);
  signals_ = change_signal_mask(SIG_BLOCK, ~(kFaults | kChangeOfUser));
  ++guest_depth;
}

InGuestCode::~InGuestCode() {
  --guest_depth;
  change_signal_mask(SIG_SETMASK, signals_);
  errno = errno_;
}

bool InGuestCode::is_active() {
  return guest_depth > 0;
}

}  // namespace jx
