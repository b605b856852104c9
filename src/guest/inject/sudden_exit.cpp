// _exit may be called from a signal handler that has interrupted malloc or the driver, or in a
// vfork. So the leaving thread only wakes one of ours, and waits a limited time for it.

#include "guest/inject/sudden_exit.hpp"

#include <dlfcn.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "guest/guard/in_guest_code.hpp"
#include "guest/inject/loaded_library.hpp"
#include "guest/inject/own_threads.hpp"

namespace jx::inject {
namespace {

std::atomic<pid_t> process_with_records{0};  // A fork has another id, and no thread of ours.
Subscriber* told_of_exit = nullptr;
sem_t exit_is_near;
std::atomic<bool> has_written_out{false};
void (*next_exit)(int) = nullptr;

/// This is a thread of its own, with every signal blocked.
void write_out_on_request() {
  while (::sem_wait(&exit_is_near) != 0) {
  }
  told_of_exit->on_process_ending();
  has_written_out = true;
}

/// Any thread may call this, from a signal handler too.
void wait_until_written_out() {
  constexpr int kMostWaitsOfOneMs = 3000;
  if (process_with_records != ::getpid()) return;
  const InGuestCode with_signals_blocked;
  ::sem_post(&exit_is_near);
  for (int i = 0; i < kMostWaitsOfOneMs && !has_written_out; ++i) ::poll(nullptr, 0, 1);
}

[[noreturn]] void leave_process(int status) {
  wait_until_written_out();
  if (next_exit != nullptr) next_exit(status);
  for (;;) ::syscall(SYS_exit_group, status);
}

__attribute__((constructor)) void look_up_next_exit() {
  next_exit = reinterpret_cast<void (*)(int)>(::dlsym(RTLD_NEXT, "_exit"));
}

/// With --inject driver nothing is preloaded, so the program is linked to the C library's own.
void stand_in_unless_preloaded() {
  if (::dlsym(RTLD_DEFAULT, "_exit") != reinterpret_cast<void*>(next_exit)) return;
  // No library is unloaded while dl_iterate_phdr runs.
  ::dl_iterate_phdr(
      [](dl_phdr_info* /*first*/, std::size_t /*size*/, void* /*nothing*/) {
        for (const LoadedLibrary& c_library : LoadedLibrary::all_named("libc.so")) {
          c_library.redirect([](const char* name, Address /*function*/) {
            const bool leaves = std::strcmp(name, "_exit") == 0 || std::strcmp(name, "_Exit") == 0;
            return leaves ? reinterpret_cast<Address>(&leave_process) : 0;
          });
        }
        return 1;
      },
      nullptr);
}

}  // namespace

void tell_of_sudden_exit(Subscriber& subscriber) {
  const InGuestCode with_signals_blocked;
  told_of_exit = &subscriber;
  ::sem_init(&exit_is_near, 0, 0);
  if (!start_own_thread(write_out_on_request)) return;
  process_with_records = ::getpid();
  std::at_quick_exit(wait_until_written_out);
  stand_in_unless_preloaded();
}

// These have other C++ names, so that what the C library's headers say of theirs does not matter.
__attribute__((visibility("default"))) void own_posix_exit(int status) __asm__("_exit");
__attribute__((visibility("default"))) void own_c_exit(int status) __asm__("_Exit");

void own_posix_exit(int status) {
  leave_process(status);
}

void own_c_exit(int status) {
  leave_process(status);
}

}  // namespace jx::inject
