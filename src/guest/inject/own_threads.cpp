#include "guest/inject/own_threads.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

namespace jx::inject {
namespace {

std::array<std::atomic<pid_t>, 4> own_thread_ids;
std::atomic<std::size_t> own_threads_started{0};

void* run_own_thread(void* run) {
  own_thread_ids[own_threads_started++ % own_thread_ids.size()] = current_thread_id();
  reinterpret_cast<void (*)()>(run)();
  return nullptr;
}

}  // namespace

bool start_own_thread(void (*run)()) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const int error =
      ::pthread_create(&thread, nullptr, run_own_thread, reinterpret_cast<void*>(run));
  if (error == 0) ::pthread_detach(thread);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return error == 0;
}

pid_t current_thread_id() {
  return static_cast<pid_t>(::syscall(SYS_gettid));
}

bool is_own_thread(pid_t id) {
  return std::find(own_thread_ids.begin(), own_thread_ids.end(), id) != own_thread_ids.end();
}

}  // namespace jx::inject
