#include "base/os/program.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/os/descriptor.hpp"
#include "base/os/files.hpp"
#include "base/os/interrupt.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

constexpr useconds_t kWatchPeriodUs = 20000;

/// An exec's error comes back through a pipe, which a successful exec closes. posix_spawnp would
/// not do: unlike a shell and execvp, it refuses a script that has no "#!" line.
pid_t start(const ProgramRun& run) {
  std::array<int, 2> ends{};
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (child < 0) throw Error(Exit::RunFailed, "cannot start a process: " + last_error());
  if (child == 0) {
    for (const auto& variable : run.environment) {
      ::setenv(variable.first.c_str(), variable.second.c_str(), 1);
    }
    if (!run.output_path.empty()) {
      ::dup2(::open(run.output_path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
    }
    if (run.stdout_to_stderr || !run.output_path.empty()) ::dup2(STDERR_FILENO, STDOUT_FILENO);
    exec_command(run.command);
    write_all(ends[1], last_error());
    ::_exit(127);
  }
  ::close(ends[1]);
  const std::string why = read_all(Descriptor(ends[0]).get(), kKiB);
  if (why.empty()) return child;
  ::waitpid(child, nullptr, 0);
  throw InputError(strf("cannot start '{}': {}", run.command.front(), why));
}

/// Reaps every child that has ended, and keeps the status of `child`.
void reap(pid_t child, std::optional<int>& status) {
  int reaped_status = 0;
  for (pid_t reaped = 0; (reaped = ::waitpid(-1, &reaped_status, WNOHANG)) > 0;) {
    if (reaped == child) status = reaped_status;
  }
}

void signal_descendants(int signal) {
  for (const pid_t pid : descendants()) ::kill(pid, signal);
}

}  // namespace

std::vector<pid_t> descendants() {
  std::multimap<pid_t, pid_t> children;
  for (const std::string& name : list_directory("/proc")) {
    const pid_t pid = std::atoi(name.c_str());
    // After the name, which may hold anything, come the state and the parent.
    const std::string stat =
        pid > 0 ? read_system_file("/proc/" + name + "/stat").value_or("") : "";
    const std::size_t end = stat.rfind(") ");
    if (end == std::string::npos || stat.size() < end + 5 || stat[end + 2] == 'Z') continue;
    children.emplace(std::atoi(stat.c_str() + end + 4), pid);
  }
  std::vector<pid_t> found = {::getpid()};
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto range = children.equal_range(found[i]);
    for (auto child = range.first; child != range.second; ++child) found.push_back(child->second);
  }
  return {found.begin() + 1, found.end()};
}

std::string find_program(const std::string& name) {
  const auto runs = [](const std::string& path) {
    return is_regular_file(path) && ::access(path.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string::npos) {
    if (runs(name)) return name;
    throw InputError(
        strf("cannot start '{}': {}", name,
             path_exists(name) ? "it is not an executable file" : "there is no such file"));
  }
  const char* search = std::getenv("PATH");
  for (const std::string& folder : split(search != nullptr ? search : "/bin:/usr/bin", ':')) {
    std::string path = (folder.empty() ? "." : folder) + "/" + name;
    if (runs(path)) return path;
  }
  throw InputError(strf("cannot start '{0}': it is not on PATH{1}", name,
                        !is_regular_file(name)   ? ""
                        : ends_with(name, ".py") ? "; write python3 " + name
                                                 : "; write ./" + name));
}

ProgramEnd run_users_program(const ProgramRun& run) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = start(run);

  ProgramEnd end;
  std::optional<int> status;
  double kill_at_us = 0;
  for (;; ::usleep(kWatchPeriodUs)) {
    reap(child, status);
    if (!end.stopped && (interrupted() || (!status && run.should_stop()))) {
      end.stopped = true;
      kill_at_us = now_us() + run.grace_us;
      // A terminal sends Ctrl-C to the whole group, and a second SIGINT would cut clean-up short.
      if (!interrupted_from_terminal()) signal_descendants(SIGINT);
    }
    // A wrapper script may go at once, and leave the real program still ending.
    if (status && (!end.stopped || descendants().empty())) break;
    if (end.stopped && now_us() > kill_at_us) {
      signal_descendants(SIGKILL);
      if (status || now_us() > kill_at_us + run.grace_us) break;
    }
  }
  const int ended = status.value_or(SIGKILL);
  end.signal = WIFSIGNALED(ended) ? WTERMSIG(ended) : 0;
  end.exit_status = WIFEXITED(ended) ? WEXITSTATUS(ended) : 0;
  return end;
}

void exec_command(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1, nullptr);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  ::execvp(arguments[0], arguments.data());
}

std::string shell_word(const std::string& word) {
  const bool plain =
      !word.empty() && lower(word).find_first_not_of(
                           "abcdefghijklmnopqrstuvwxyz0123456789-_=+/.,:@%") == std::string::npos;
  return plain ? word : "'" + join(split(word, '\''), "'\\''") + "'";
}

std::string own_path() {
  const std::string path = link_target("/proc/self/exe").value_or("");
  return ::access(path.c_str(), X_OK) == 0 ? path : "/proc/self/exe";
}

}  // namespace jx
