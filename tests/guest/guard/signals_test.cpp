// The program's own crashes, handlers, masks and forks, while pages are guarded.

#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>

#include <csetjmp>
#include <csignal>
#include <functional>
#include <thread>

#include "guest/guard/watched.hpp"

namespace jx {
namespace {

sigjmp_buf recovery;
void* volatile fault_address = nullptr;
volatile int handled = 0;
const Buffer* touched = nullptr;

void recover(int /*signal*/, siginfo_t* info, void* /*context*/) {
  fault_address = info->si_addr;
  handled = handled + 1;
  siglongjmp(recovery, 1);
}

void crash_at(void* address) {
  if (sigsetjmp(recovery, 1) == 0) *static_cast<volatile char*>(address) = 1;
}

bool is_blocked(int signal) {
  sigset_t signals;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &signals);
  return ::sigismember(&signals, signal) == 1;
}

void block_everything() {
  sigset_t signals;
  ::sigfillset(&signals);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

/// The status of a child that runs `body`. A fork ends the session, so it starts one of its own.
int status_after(const std::function<void()>& body) {
  struct Again : Watched {
    void TestBody() override {}
  };
  const pid_t child = ::fork();
  if (child == 0) {
    const rlimit no_core{};
    ::setrlimit(RLIMIT_CORE, &no_core);
    const Again again;
    body();
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return status;
}

bool is_segmentation_fault(int status) {
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

class Signals : public Watched {
 protected:
  Signals() {
    download(mask, 0, mask.ints);
    handled = 0;
    touched = &mask;
    ::sigaction(SIGSEGV, nullptr, &before_);
  }
  ~Signals() override { ::sigaction(SIGSEGV, &before_, nullptr); }

  static void handle_with(void (*handler)(int, siginfo_t*, void*), unsigned flags = 0) {
    struct sigaction action {};
    action.sa_sigaction = handler;
    action.sa_flags = static_cast<int>(SA_SIGINFO | flags);
    ASSERT_EQ(::sigaction(SIGSEGV, &action, nullptr), 0);
  }

  const Buffer mask = pinned(2);
  void* const closed = ::mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

 private:
  struct sigaction before_ {};
};

TEST_F(Signals, AForeignHandlerGetsItsOwnFaultsAndNoneOfOurs) {
  handle_with(recover);
  EXPECT_EQ(mask.cpu[0], 0);
  EXPECT_EQ(handled, 0);
  crash_at(closed);
  crash_at(closed);
  EXPECT_EQ(handled, 2);
  EXPECT_EQ(fault_address, closed);
  struct sigaction seen {};
  ::sigaction(SIGSEGV, nullptr, &seen);
  EXPECT_EQ(seen.sa_sigaction, recover);
  EXPECT_EQ(found().size(), 1U);
}

TEST_F(Signals, AFaultOnAPageThatWeHaveOpenedIsTheProgramsOwn) {
  handle_with(recover);
  sync();
  ::mprotect(mask.data(), page_bytes(), PROT_READ);
  crash_at(mask.data());
  EXPECT_EQ(handled, 1);
}

TEST_F(Signals, AHandlerThatResetsItselfStillLeavesOursInPlace) {
  handle_with(recover, SA_RESETHAND);
  crash_at(closed);
  EXPECT_EQ(std::signal(SIGSEGV, SIG_DFL), SIG_DFL);  // NOLINT
  EXPECT_EQ(mask.cpu[0], 0);
}

TEST_F(Signals, ASmallSignalStackIsEnough) {
  constexpr std::size_t kSmall = 32768;
  auto* memory = static_cast<char*>(
      ::mmap(nullptr, 8 * kSmall, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const std::size_t bytes = std::max(kSmall, page_bytes());
  const stack_t small{memory + 8 * kSmall - bytes, 0, bytes};
  ASSERT_EQ(::mprotect(small.ss_sp, bytes, PROT_READ | PROT_WRITE), 0);
  stack_t before{};
  ASSERT_EQ(::sigaltstack(&small, &before), 0);
  handle_with(recover, SA_ONSTACK);
  EXPECT_EQ(mask.cpu[0], 0);
  ::sigaltstack(&before, nullptr);
  EXPECT_EQ(found().size(), 1U);
}

TEST_F(Signals, AThreadThatBlocksEverySignalSurvivesAndSeesItsOwnMask) {
  std::thread([&] {
    block_everything();
    errno = EDOM;
    const int value = mask.cpu[0];
    EXPECT_EQ(errno + value, EDOM);
    EXPECT_TRUE(is_blocked(SIGSEGV));
    std::thread([] { EXPECT_TRUE(is_blocked(SIGSEGV)); }).join();
  }).join();
  EXPECT_EQ(found().size(), 1U);
}

TEST_F(Signals, SoDoesAHandlerOfAnotherSignal) {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { touched->cpu[0] = 5; };
  ::sigfillset(&action.sa_mask);
  ::sigaction(SIGUSR1, &action, nullptr);
  ::raise(SIGUSR1);
  EXPECT_EQ(mask.gpu[0], 5);
}

TEST_F(Signals, SoDoesOneThatRunsUnderTheMaskOfAWait) {
  const int epoll = ::epoll_create1(0);
  epoll_event event{};
  sigset_t others;
  ::sigfillset(&others);
  ::sigdelset(&others, SIGUSR1);
  const std::vector<std::function<int()>> waits = {
      [&] { return ::sigsuspend(&others); }, [&] { return ::ppoll(nullptr, 0, nullptr, &others); },
      [&] { return ::pselect(0, nullptr, nullptr, nullptr, nullptr, &others); },
      [&] { return ::epoll_pwait(epoll, &event, 1, -1, &others); }};
  std::signal(SIGUSR1, [](int /*signal*/) { touched->cpu[0] = touched->cpu[0] + 1; });
  std::thread([&] {
    block_everything();
    for (const auto& wait : waits) {
      download(mask, 0, mask.ints);
      ::raise(SIGUSR1);
      EXPECT_EQ(wait(), -1);
    }
  }).join();
  EXPECT_EQ(mask.gpu[0], 4);
  ::close(epoll);
}

TEST_F(Signals, SoDoesTheProgramsOwnHandlerOfFaults) {
  handle_with([](int signal, siginfo_t* info, void* context) {
    touched->cpu[0] = is_blocked(SIGSEGV) ? 5 : 6;
    recover(signal, info, context);
  });
  crash_at(closed);
  EXPECT_EQ(mask.gpu[0], 5);
  EXPECT_FALSE(is_blocked(SIGSEGV));
}

TEST_F(Signals, AJumpRestoresTheMaskThatTheProgramSees) {
  handle_with(recover);
  if (sigsetjmp(recovery, 1) == 0) {
    block_everything();
    siglongjmp(recovery, 1);
  }
  ASSERT_FALSE(is_blocked(SIGSEGV));
  crash_at(closed);
  EXPECT_EQ(handled, 1);
}

TEST_F(Signals, AForkFindsEveryPageOpenAndTheProgramsHandler) {
  handle_with(recover);
  const pid_t child = ::fork();
  if (child == 0) {
    crash_at(closed);
    ::_exit(is_readable(mask.address()) && handled == 1 && Session::current() == nullptr ? 0 : 1);
  }
  int status = 1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_FALSE(is_readable(mask.address()));
}

TEST_F(Signals, WithNoHandlerACrashOrASentSignalEndsTheProgramAsEver) {
  for (const bool is_sent : {false, true}) {
    EXPECT_PRED1(is_segmentation_fault, status_after([&] {
                   std::signal(SIGSEGV, SIG_DFL);  // NOLINT
                   is_sent ? static_cast<void>(::raise(SIGSEGV)) : crash_at(closed);
                 }));
  }
}

TEST_F(Signals, AHandlerThatCrashesRunsOnce) {
  EXPECT_PRED1(is_segmentation_fault, status_after([&] {
                 handle_with([](int /*signal*/, siginfo_t* info, void* /*context*/) {
                   touched->gpu[0] += 1;
                   *static_cast<volatile char*>(info->si_addr) = 1;
                 });
                 crash_at(closed);
               }));
  EXPECT_EQ(mask.gpu[0], 1);
}

TEST_F(Signals, AHandlerThatRaisesItAgainRunsToItsEnd) {
  EXPECT_PRED1(is_segmentation_fault, status_after([&] {
                 handle_with(
                     [](int signal, siginfo_t* /*info*/, void* /*context*/) {
                       ::raise(signal);
                       touched->gpu[0] += 1;
                     },
                     SA_RESETHAND);
                 crash_at(closed);
               }));
  EXPECT_EQ(mask.gpu[0], 1);
}

}  // namespace
}  // namespace jx
