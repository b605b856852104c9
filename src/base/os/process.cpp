#include "base/os/process.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "base/format.hpp"

namespace jx {

Child fork_with_socket() {
  const auto require = [](bool done) {
    if (!done) throw Error(Exit::RunFailed, "cannot start a process: " + last_error());
  };
  std::array<int, 2> ends{};
  require(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
  Descriptor parents_end(ends[0]);
  Descriptor childs_end(ends[1]);
  std::signal(SIGCHLD, SIG_DFL);  // If SIGCHLD stayed ignored, waitpid would learn nothing.
  const pid_t parent = ::getpid();
  const pid_t pid = ::fork();
  require(pid >= 0);
  if (pid != 0) return {pid, std::move(parents_end)};
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(127);
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  return {0, std::move(childs_end)};
}

std::string how_it_ended(int status) {
  if (!WIFSIGNALED(status)) return strf("exited with status {}", WEXITSTATUS(status));
  return strf("was ended by signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)));
}

bool WorkerCrash::is_memory_fault() const {
  return WIFSIGNALED(status_) && (WTERMSIG(status_) == SIGSEGV || WTERMSIG(status_) == SIGBUS);
}

}  // namespace jx
