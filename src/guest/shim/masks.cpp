#include "guest/shim/masks.hpp"

#include <cstddef>

#include "guest/shim/interpose.hpp"

namespace jx::shim {
namespace {

constexpr int kStandIn = SIGSTKFLT;

template <class Next>
int set_mask(Next next, int how, const sigset_t* mask, sigset_t* old) {
  sigset_t real = mask != nullptr ? real_mask(*mask) : sigset_t{};
  // It may be really blocked, as the process inherited it.
  if (how == SIG_UNBLOCK && thinks_blocked(real)) ::sigaddset(&real, SIGSEGV);
  const int result = next(how, mask != nullptr ? &real : nullptr, old);
  if (result == 0 && old != nullptr) show_as_wanted(*old);
  return result;
}

}  // namespace

sigset_t real_mask(const sigset_t& wanted) {
  sigset_t real = wanted;
  ::sigdelset(&real, SIGSEGV);
  (::sigismember(&wanted, SIGSEGV) == 1 ? ::sigaddset : ::sigdelset)(&real, kStandIn);
  return real;
}

void show_as_wanted(sigset_t& real) {
  if (thinks_blocked(real)) ::sigaddset(&real, SIGSEGV);
}

bool thinks_blocked(const sigset_t& real) {
  return ::sigismember(&real, kStandIn) == 1;
}

JX_INTERPOSE(sigprocmask, int, (int how, const sigset_t* mask, sigset_t* old)) {
  return set_mask(next_sigprocmask(), how, mask, old);
}

JX_INTERPOSE(pthread_sigmask, int, (int how, const sigset_t* mask, sigset_t* old)) {
  return set_mask(next_pthread_sigmask(), how, mask, old);
}

void really_block_faults() {
  sigset_t faults;
  ::sigemptyset(&faults);
  ::sigaddset(&faults, SIGSEGV);
  next_pthread_sigmask()(SIG_BLOCK, &faults, nullptr);
}

// These wait with a mask of their own, under which a handler may run.
#define JX_WRAP_WAIT(name, symbol, parameters, ...)                        \
  JX_INTERPOSE_AS(name, symbol, int, parameters) {                         \
    const sigset_t real = mask != nullptr ? real_mask(*mask) : sigset_t{}; \
    if (mask != nullptr) mask = &real;                                     \
    return next_##name()(__VA_ARGS__);                                     \
  }

JX_WRAP_WAIT(sigsuspend, "sigsuspend", (const sigset_t* mask), mask)
JX_WRAP_WAIT(ppoll, "ppoll",
             (void* fds, std::size_t count, const timespec* wait, const sigset_t* mask), fds, count,
             wait, mask)
JX_WRAP_WAIT(ppoll_chk, "__ppoll_chk",
             (void* fds, std::size_t count, const timespec* wait, const sigset_t* mask,
              std::size_t room),
             fds, count, wait, mask, room)
JX_WRAP_WAIT(pselect, "pselect",
             (int count, void* reads, void* writes, void* errors, const timespec* wait,
              const sigset_t* mask),
             count, reads, writes, errors, wait, mask)
JX_WRAP_WAIT(epoll_pwait, "epoll_pwait",
             (int fd, void* events, int most, int wait_ms, const sigset_t* mask), fd, events, most,
             wait_ms, mask)

}  // namespace jx::shim
