#include "guest/guard/roomy_stack.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <csignal>
#include <cstddef>

namespace jx {
namespace {

/// The contexts are here too, since each takes over four kilobytes on Arm.
struct Room {
  alignas(64) char stack[256 * 1024];
  ucontext_t outside;
  ucontext_t inside;
  void (*function)(void*);
  void* argument;
};

thread_local Room* current_room = nullptr;

}  // namespace

void call_with_room(void (*function)(void*), void* argument) {
  stack_t signal_stack{};
  ::sigaltstack(nullptr, &signal_stack);
  void* memory = (signal_stack.ss_flags & SS_ONSTACK) == 0
                     ? nullptr
                     : ::mmap(nullptr, sizeof(Room), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (memory == nullptr || memory == MAP_FAILED) return function(argument);
  current_room = static_cast<Room*>(memory);
  current_room->function = function;
  current_room->argument = argument;
  ::getcontext(&current_room->inside);
  current_room->inside.uc_stack = {current_room->stack, 0, sizeof current_room->stack};
  current_room->inside.uc_link = &current_room->outside;
  ::makecontext(
      &current_room->inside, [] { current_room->function(current_room->argument); }, 0);
  ::swapcontext(&current_room->outside, &current_room->inside);
  ::munmap(current_room, sizeof(Room));
}

}  // namespace jx
