#pragma once

#include "base/os/process.hpp"
#include "base/os/program.hpp"

namespace jx {

/// A user's program that runs beside us, in a process group of its own and with no input. A fork of
/// ours watches it, and stops all that it has started even if we are killed.
class BackgroundProgram {
 public:
  /// `release` runs in that fork before the program is asked to stop. Throws an Error.
  BackgroundProgram(ProgramRun run, const std::function<void()>& release);
  BackgroundProgram(const BackgroundProgram&) = delete;
  BackgroundProgram& operator=(const BackgroundProgram&) = delete;

  /// Blocks until the program has been stopped.
  ~BackgroundProgram();

  /// Once it has ended, its status as a shell gives it: 128 and more is a signal.
  std::optional<int> exit_status();

  void ask_to_stop();

 private:
  Child watcher_;
  std::optional<int> status_;
};

}  // namespace jx
