#include <sys/stat.h>

#include "base/os/program.hpp"

#include <csignal>

#include "base/os/files.hpp"
#include "base/os/temp_folder.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

/// Stops the script once it has made the file "ready" in its folder, $0.
ProgramEnd stop_when_ready(const std::string& script, const TempFolder& folder, double grace_us) {
  std::signal(SIGINT, SIG_DFL);  // a test started in the background inherits it as ignored
  return run_users_program({{"sh", "-c", script, folder.path()},
                            {},
                            false,
                            [&] { return path_exists(folder.path() + "/ready"); },
                            grace_us});
}

TEST(Program, KeepsItsArgumentsAndItsStatus) {
  const ProgramEnd end = run_users_program(
      {{"sh", "-c", "[ \"$0 $ADDED\" = 'a b c' ] && exit 7", "a b"}, {{"ADDED", "c"}}});
  EXPECT_EQ(end.exit_status, 7);
  EXPECT_FALSE(end.stopped);
  EXPECT_EQ(run_users_program({{"sh", "-c", "kill -TERM $$"}, {}}).signal, SIGTERM);
}

TEST(Program, AStopReachesTheProgramBehindAWrapperAndLetsItFinish) {
  const TempFolder folder;
  folder.write("/inner",
               "trap 'sleep 0.1; touch $1/clean; exit' INT; touch $1/ready\n"
               "while :; do sleep 0.01; done");
  EXPECT_TRUE(stop_when_ready("sh $0/inner $0; true", folder, 30e6).stopped);
  EXPECT_TRUE(path_exists(folder.path() + "/clean"));
}

TEST(Program, AStopReachesAnotherSessionIfTheWrapperDoesNotPassItOn) {
  const TempFolder folder;
  folder.write("/inner",
               "trap 'touch $1/clean; exit' INT; touch $1/ready\n"
               "while :; do sleep 0.1; done");
  EXPECT_TRUE(stop_when_ready("trap : INT; setsid sh $0/inner $0; true", folder, 30e6).stopped);
  EXPECT_TRUE(path_exists(folder.path() + "/clean"));
}

TEST(Program, OneThatIgnoresTheStopIsKilled) {
  const TempFolder folder;
  const ProgramEnd end =
      stop_when_ready("trap '' INT; touch $0/ready; exec sleep 600", folder, 100e3);
  EXPECT_TRUE(end.stopped);
  EXPECT_EQ(end.signal, SIGKILL);
}

TEST(Program, OneThatCannotStartIsBadInput) {
  EXPECT_REFUSED(run_users_program({{"/no/such/program"}, {}}), "cannot start '/no/such/program'");
}

TEST(Program, AScriptWithNoInterpreterLineRunsAsInAShell) {
  const TempFolder folder;
  const std::string script = folder.write("/script", "exit 7\n");
  ASSERT_EQ(::chmod(script.c_str(), 0700), 0);
  EXPECT_EQ(run_users_program({{script}, {}}).exit_status, 7);
}

TEST(Program, AQuotedWordComesBackFromAShell) {
  const std::string word = "it's $HOME `and` \"more\"";
  const std::string script = "test " + shell_word(word) + " = \"$0\"";
  EXPECT_EQ(run_users_program({{"sh", "-c", script, word}, {}}).exit_status, 0);
}

}  // namespace
}  // namespace jx
