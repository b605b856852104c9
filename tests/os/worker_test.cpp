#include "os/worker.hpp"

#include "support/expect.hpp"

namespace jx {
namespace {

WorkerEnd shell(const std::string& script, const std::string& request = "",
                double limit_us = 30e6) {
  return run_worker({"/bin/sh", "-c", script}, request, limit_us, [](const std::string&) {});
}

std::string failure_of(const WorkerEnd& end) {
  return end.failure ? end.failure->what() : "none";
}

TEST(Worker, CarriesMoreThanASocketHoldsEachWay) {
  const std::string request(3000000, 'x');
  EXPECT_TRUE(shell("{ printf R; cat; echo; } <&3 >&3", request).result == request);
}

TEST(Worker, PassesOnItsOwnErrorWithTheExitCode) {
  const WorkerEnd end = shell("echo E3no driver >&3");
  EXPECT_EQ(end.failure.value().exit(), Exit::CannotRun);
  EXPECT_EQ(failure_of(end), "no driver");
}

TEST(Worker, ACrashSaysWhatWasBeingDone) {
  const WorkerEnd end = shell("echo Aranking managed >&3; printf Rhalf >&3; kill -SEGV $$");
  EXPECT_FALSE(end.result);
  EXPECT_TRUE(contains(failure_of(end), "signal 11 (Segmentation fault) while ranking managed"));
}

TEST(Worker, AHangIsKilled) {
  EXPECT_TRUE(contains(failure_of(shell("exec sleep 600", "", 50e3)), "was silent for 50.0 ms"));
}

TEST(Worker, AProgramThatCannotStartSaysSo) {
  const WorkerEnd end = run_worker({"/no/such/program"}, "", 30e6, [](const std::string&) {});
  EXPECT_TRUE(contains(failure_of(end), "cannot start"));
}

}  // namespace
}  // namespace jx
