#pragma once

#include <stdexcept>
#include <string>

namespace jx {

/// The program's exit codes. They are a public contract.
enum class Exit {
  Ok = 0,
  Against = 1,
  BadInput = 2,
  CannotRun = 3,
  NoVerdict = 4,
  RunFailed = 5,
};

/// Where several codes apply, the order is 2, 3, 1, 5, 4.
Exit worst(Exit a, Exit b);

/// A failure that ends the command with a message and an exit code.
class Error : public std::runtime_error {
 public:
  Error(Exit exit, const std::string& message) : std::runtime_error(message), exit_(exit) {}
  Exit exit() const { return exit_; }

 private:
  Exit exit_;
};

class InputError : public Error {
 public:
  explicit InputError(const std::string& message) : Error(Exit::BadInput, message) {}
};

/// Runs `action`, and puts the flag or file that was being read in front of any InputError.
template <class Action>
auto naming(const std::string& subject, Action&& action) -> decltype(action()) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(subject + ": " + error.what());
  }
}

}  // namespace jx
