#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/os/process_tree.hpp"

namespace jx {

/// The file that running `name` would start. Throws an InputError that says why there is none.
std::string find_program(const std::string& name);

struct ProgramRun {
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;  ///< These variables are added to ours.
  bool stdout_to_stderr = false;
  /// Called every few tens of milliseconds. Once it returns true, the program is stopped.
  std::function<bool()> should_stop = [] { return false; };
  double grace_us = 5e6;
  std::string output_path = {};  ///< If set, a new file takes the program's output and errors.
  /// Called as often, and before `should_stop`, but also while the program is being stopped.
  std::function<void(bool is_stopping)> on_tick = [](bool /*is_stopping*/) {};
  /// Asked as often once the program has exited and left descendants, until it returns false.
  std::function<bool()> should_follow = [] { return false; };
  bool has_own_group =
      false;  ///< It leads a new process group, which the terminal does not signal.
};

struct ProgramEnd {
  pid_t pid = 0;
  int exit_status = 0;
  int signal = 0;
  bool stopped = false;       ///< should_stop or an interrupt ended the run.
  bool exited_first = false;  ///< The program had exited by then, so only descendants were stopped.
  std::vector<LivingProcess> survivors = {};
};

/// Runs the user's program with our input, output and process group, and blocks until it has ended.
/// To be stopped, the program and its descendants get SIGINT, and after the grace period SIGKILL.
/// Throws InputError if it cannot be started.
ProgramEnd run_users_program(const ProgramRun& run);

/// Replaces this process with `command`. Returns only on a failure, with errno set.
void exec_command(std::vector<std::string> command);

/// Quotes the word if a shell would otherwise change it.
std::string shell_word(const std::string& word);

std::string own_path();

}  // namespace jx
