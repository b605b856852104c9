#include "base/os/background_program.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "base/os/interrupt.hpp"
#include "base/os/terminal.hpp"

namespace jx {
namespace {

constexpr int kCouldNotStart = 127;
constexpr int kEndedBySignal = 128;

/// It has a group of its own, so that a signal to the tool's whole group leaves it to clean up.
int watch(ProgramRun run, const std::function<void()>& release, int socket, pid_t tool) {
  ::prctl(PR_SET_PDEATHSIG, 0);
  ::setpgid(0, 0);
  const Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  ::dup2(nothing.get(), STDIN_FILENO);
  ::dup2(nothing.get(), STDOUT_FILENO);
  bool has_exited = false;
  bool is_released = false;
  run.has_own_group = true;
  run.should_follow = [&] { return has_exited = true; };
  run.should_stop = [&] { return is_released; };
  run.on_tick = [&](bool is_stopping) {
    pollfd request{socket, POLLIN, 0};
    const bool must_stop = is_stopping || has_exited || interrupted() || ::getppid() != tool ||
                           ::poll(&request, 1, 0) > 0;
    if (!must_stop || std::exchange(is_released, true)) return;
    release();
    for (const LivingProcess& process : descendants()) ::kill(process.pid, SIGCONT);
  };
  try {
    const ProgramEnd end = run_users_program(run);
    return end.signal != 0 ? kEndedBySignal + end.signal : end.exit_status;
  } catch (const std::exception& error) {
    say(error.what());
    return kCouldNotStart;
  }
}

}  // namespace

BackgroundProgram::BackgroundProgram(ProgramRun run, const std::function<void()>& release) {
  const pid_t tool = ::getpid();
  watcher_ = fork_with_socket();
  if (watcher_.pid == 0) ::_exit(watch(std::move(run), release, watcher_.socket.get(), tool));
}

BackgroundProgram::~BackgroundProgram() {
  ask_to_stop();
  if (!status_) ::waitpid(watcher_.pid, nullptr, 0);
}

std::optional<int> BackgroundProgram::exit_status() {
  int status = 0;
  if (!status_ && ::waitpid(watcher_.pid, &status, WNOHANG) == watcher_.pid)
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : kEndedBySignal + WTERMSIG(status);
  return status_;
}

// NOLINTNEXTLINE(readability-make-member-function-const): the program changes
void BackgroundProgram::ask_to_stop() {
  ::shutdown(watcher_.socket.get(), SHUT_WR);
}

}  // namespace jx
