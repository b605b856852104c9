#include "guest/inject/sampling/wakers.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

#include <array>
#include <atomic>

#include "guest/inject/launch_path.hpp"
#include "guest/inject/own_threads.hpp"

namespace jx::inject {
namespace {

struct WatchedSleep {
  std::atomic<Address> futex;
  std::atomic<pid_t> sleeper;
  std::atomic<pid_t> waker;
};
std::array<WatchedSleep, kSeats> watched_sleeps;

/// A bit for each seat whose futex is in such a stretch of memory, so most wakes read just zeros.
std::array<std::atomic<std::uint64_t>, 251> seats_by_futex;

std::atomic<std::uint64_t>& seats_near(Address address) {
  constexpr Address kStretchBytes = 64;
  static_assert(sizeof(pthread_cond_t) <= kStretchBytes && sizeof(sem_t) <= kStretchBytes);
  return seats_by_futex[address / kStretchBytes % seats_by_futex.size()];
}

/// It runs on any thread, and perhaps in a signal handler.
void note_wake(AddressRange object) {
  std::uint64_t seats = seats_near(object.begin).load(std::memory_order_relaxed) |
                        seats_near(object.end - 1).load(std::memory_order_relaxed);
  for (; seats != 0; seats &= seats - 1) {
    WatchedSleep& sleep = watched_sleeps[static_cast<std::size_t>(__builtin_ctzll(seats))];
    if (!object.contains(sleep.futex)) continue;
    // A thread that has slept for a lock releases it soon after, perhaps before the next look.
    if (const pid_t id = current_thread_id(); id != sleep.sleeper) sleep.waker = id;
  }
}

/// The function that one of ours hides. Another library's constructor may need it before ours runs.
template <class Object>
struct HiddenWake {
  const char* name;
  const char* version;  ///< On x86-64 the name alone may give a form for an older kind of object.
  std::atomic<int (*)(Object*)> function{nullptr};

  JX_SELDOM void look_up() {
    void* found = version != nullptr ? ::dlvsym(RTLD_NEXT, name, version) : nullptr;
    function =
        reinterpret_cast<int (*)(Object*)>(found != nullptr ? found : ::dlsym(RTLD_NEXT, name));
  }

  int operator()(Object* object) {
    note_wake(AddressRange::of(address_of(object), sizeof *object));
    if (function == nullptr) look_up();
    return function.load()(object);
  }
};

#if defined(__x86_64__)
constexpr const char* kConditionVersion = "GLIBC_2.3.2";
#else
constexpr const char* kConditionVersion = nullptr;
#endif

HiddenWake<pthread_cond_t> hidden_signal{"pthread_cond_signal", kConditionVersion};
HiddenWake<pthread_cond_t> hidden_broadcast{"pthread_cond_broadcast", kConditionVersion};
HiddenWake<sem_t> hidden_post{"sem_post", nullptr};

/// A signal handler may post a semaphore, and may not look a symbol up.
__attribute__((constructor)) void look_up_wakes() {
  hidden_signal.look_up();
  hidden_broadcast.look_up();
  hidden_post.look_up();
}

}  // namespace

void watch_for_waker(std::size_t seat, pid_t sleeper, Address futex) {
  if (futex == 0) return;
  watched_sleeps[seat].sleeper = sleeper;
  watched_sleeps[seat].waker = 0;
  watched_sleeps[seat].futex = futex;
  seats_near(futex) |= std::uint64_t{1} << seat;
}

pid_t take_waker(std::size_t seat) {
  const Address futex = watched_sleeps[seat].futex.exchange(0);
  if (futex == 0) return 0;
  seats_near(futex) &= ~(std::uint64_t{1} << seat);
  return watched_sleeps[seat].waker;
}

// Ours have other names in C++, so that what the C library's headers say of the real ones is moot.
#pragma GCC visibility push(default)
int signal_condition(pthread_cond_t* condition) __asm__("pthread_cond_signal");
int broadcast_condition(pthread_cond_t* condition) __asm__("pthread_cond_broadcast");
int post_semaphore(sem_t* semaphore) __asm__("sem_post");
#pragma GCC visibility pop

int signal_condition(pthread_cond_t* condition) {
  return hidden_signal(condition);
}

int broadcast_condition(pthread_cond_t* condition) {
  return hidden_broadcast(condition);
}

int post_semaphore(sem_t* semaphore) {
  return hidden_post(semaphore);
}

}  // namespace jx::inject
