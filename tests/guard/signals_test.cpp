// The program's own crashes, handlers, masks and forks, while pages are guarded.

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csetjmp>
#include <csignal>
#include <thread>

#include "guard/watched.hpp"

namespace jx {
namespace {

sigjmp_buf recovery;
void* volatile fault_address = nullptr;
volatile int handled = 0;

void recover(int /*signal*/, siginfo_t* info, void* /*context*/) {
  fault_address = info->si_addr;
  handled = handled + 1;
  siglongjmp(recovery, 1);
}

void crash_at(void* address) {
  if (sigsetjmp(recovery, 1) == 0) *static_cast<volatile char*>(address) = 1;
}

class Signals : public Watched {
 protected:
  Signals() {
    download(mask, 0, mask.ints);
    handled = 0;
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
    sigset_t signals;
    ::sigfillset(&signals);
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    errno = EDOM;
    const int value = mask.cpu[0];
    EXPECT_EQ(errno + value, EDOM);
    ::pthread_sigmask(SIG_SETMASK, nullptr, &signals);
    EXPECT_EQ(::sigismember(&signals, SIGSEGV), 1);
  }).join();
  EXPECT_EQ(found().size(), 1U);
}

TEST_F(Signals, SoDoesAHandlerOfAnotherSignal) {
  static const Buffer* touched = nullptr;
  touched = &mask;
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { touched->cpu[0] = 5; };
  ::sigfillset(&action.sa_mask);
  ::sigaction(SIGUSR1, &action, nullptr);
  ::raise(SIGUSR1);
  EXPECT_EQ(mask.gpu[0], 5);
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

// A fork ends the session, so the child starts one of its own.
TEST_F(Signals, WithNoHandlerACrashOrASentSignalEndsTheProgramAsEver) {
  struct Again : Watched {
    void TestBody() override {}
  };
  for (const bool is_sent : {false, true}) {
    const pid_t child = ::fork();
    if (child == 0) {
      const rlimit no_core{};
      ::setrlimit(RLIMIT_CORE, &no_core);
      const Again again;
      std::signal(SIGSEGV, SIG_DFL);  // NOLINT
      is_sent ? static_cast<void>(::raise(SIGSEGV)) : crash_at(closed);
      ::_exit(0);
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV) << status;
  }
}

}  // namespace
}  // namespace jx
