#include "base/os/worker.hpp"

#include <csignal>

#include "base/os/forked_server.hpp"
#include "base/os/process.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

std::string shell(const std::string& script, const std::string& request = "",
                  double limit_us = 30e6) {
  return run_worker({"/bin/sh", "-c", script}, request, limit_us, [](const std::string&) {});
}

TEST(Worker, CarriesMoreThanASocketHoldsEachWay) {
  const std::string request(3000000, 'x');
  EXPECT_TRUE(shell("{ printf R; cat; echo; } <&3 >&3", request) == request);
}

TEST(Worker, PassesOnItsOwnErrorWithTheExitCode) {
  EXPECT_TRUE(fails(Exit::CannotRun, "no driver", [] { shell("echo E3no driver >&3"); }));
}

TEST(Worker, ACrashSaysWhatWasBeingDone) {
  EXPECT_TRUE(fails(Exit::RunFailed, "signal 11 (Segmentation fault) while ranking managed",
                    [] { shell("echo Aranking managed >&3; printf Rhalf >&3; kill -SEGV $$"); }));
}

TEST(Worker, AHangIsKilled) {
  EXPECT_TRUE(
      fails(Exit::RunFailed, "was silent for 50.0 ms", [] { shell("exec sleep 600", "", 50e3); }));
}

TEST(Worker, AProgramThatCannotStartSaysSo) {
  EXPECT_TRUE(fails(Exit::RunFailed, "cannot start",
                    [] { run_worker({"/no/such/program"}, "", 30e6, [](const std::string&) {}); }));
}

TEST(ForkedServer, SharesMemoryAndReportsItsDeath) {
  const auto memory = shared_memory(1);
  ForkedServer server([&](const std::string& request) {
    if (request == "die") std::raise(SIGKILL);
    *memory = 7;
    return request + request;
  });
  EXPECT_EQ(server.ask("ab"), "abab");
  EXPECT_EQ(*memory, 7);
  EXPECT_TRUE(fails(Exit::RunFailed, "signal 9", [&] { server.ask("die"); }));
}

}  // namespace
}  // namespace jx
