#include "base/os/program.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <set>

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
    if (run.has_own_group) ::setpgid(0, 0);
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

/// The program and all that it starts.
class ProgramTree {
 public:
  explicit ProgramTree(const ProgramRun& run)
      : strangers_(descendants()),
        program_(start(run)),
        group_(run.has_own_group ? program_ : ::getpgrp()) {}

  /// The process group in which the program was started.
  pid_t group() const { return group_; }

  /// Waits for every child that has ended, and keeps the program's status.
  void reap() {
    int reaped_status = 0;
    pid_t reaped = 0;
    while ((reaped = ::waitpid(-1, &reaped_status, WNOHANG)) > 0) {
      if (reaped == program_) status_ = reaped_status;
    }
    has_children_ = reaped == 0;
  }

  bool program_has_exited() const { return status_.has_value(); }

  /// A look through /proc can miss a daemon between its two forks, so that is the last resort.
  bool has_ended() const {
    return status_ &&
           (!has_children_ || (!strangers_.empty() && living().empty() && living().empty()));
  }

  std::vector<LivingProcess> living() const { return descendants(strangers_); }

  ProgramEnd end() const {
    const int status = status_.value_or(SIGKILL);
    ProgramEnd end{program_, WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                   WIFSIGNALED(status) ? WTERMSIG(status) : 0};
    if (has_children_) end.survivors = living();
    return end;
  }

 private:
  /// We may have had children already: an earlier run's, or the shell's for `> >(tee log)`.
  const std::vector<LivingProcess> strangers_;
  const pid_t program_;
  const pid_t group_;
  std::optional<int> status_;
  bool has_children_ = true;
};

/// Sends SIGINT, and avoids a second one, which would cut a process's clean-up short. A terminal
/// has sent Ctrl-C to our whole group. A launcher passes it on to the groups that it made, so those
/// get ours only once the program has gone, or has had its time.
class StopRequests {
 public:
  void send_due(const ProgramTree& tree) {
    constexpr double kLaunchersTimeUs = 2e6;
    if (!std::exchange(has_asked_nearest_, true)) {
      for (const LivingProcess& process : tree.living()) {
        if (process.group == ::getpgrp() && interrupted_from_terminal()) continue;
        if (process.group == tree.group() || process.parent == ::getpid()) {
          ::kill(process.pid, SIGINT);
        } else {
          further_.insert(process.pid);
        }
      }
    }
    const bool is_late = now_us() > start_us_ + kLaunchersTimeUs;
    if (further_.empty() || !(is_late || tree.program_has_exited())) return;
    for (const LivingProcess& process : tree.living()) {
      if (further_.count(process.pid) != 0) ::kill(process.pid, SIGINT);
    }
    further_.clear();
  }

 private:
  const double start_us_ = now_us();
  bool has_asked_nearest_ = false;
  std::set<pid_t> further_;
};

/// A wrapper script may go at once and leave the real program still ending, so this waits for all.
void stop(ProgramTree& tree, const ProgramRun& run) {
  const double kill_at_us = now_us() + run.grace_us;
  // Not even SIGKILL ends a process that is stuck in the driver, or that is another user's.
  for (StopRequests requests; !tree.has_ended() && now_us() < kill_at_us + run.grace_us;) {
    requests.send_due(tree);
    if (now_us() > kill_at_us) {
      for (const LivingProcess& process : tree.living()) ::kill(process.pid, SIGKILL);
    }
    ::usleep(kWatchPeriodUs);
    run.on_tick(true);
    tree.reap();
  }
}

}  // namespace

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
  ProgramTree tree(run);
  bool exited_first = false;
  for (;; ::usleep(kWatchPeriodUs)) {
    tree.reap();
    run.on_tick(false);
    watch_for_closed_output();
    if (interrupted()) break;
    exited_first = tree.program_has_exited();
    if (tree.has_ended() || (exited_first && !run.should_follow())) return tree.end();
    if (run.should_stop()) break;
  }
  stop(tree, run);
  ProgramEnd end = tree.end();
  end.stopped = true;
  end.exited_first = exited_first;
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
