#pragma once

#include "base/error.hpp"
#include "base/os/descriptor.hpp"

namespace jx {

/// One side of a fork. `pid` is 0 in the child.
struct Child {
  pid_t pid = 0;
  Descriptor socket;  ///< The socket leads to the other process.
};

/// The child dies with its parent, and dumps no core: a CUDA process's runs to gigabytes.
Child fork_with_socket();

/// "was ended by signal 11 (Segmentation fault)", of a status from waitpid.
std::string how_it_ended(int status);

/// A process of ours that ended without a word.
class WorkerCrash : public Error {
 public:
  WorkerCrash(const std::string& message, int status)
      : Error(Exit::RunFailed, message), status_(status) {}

  /// Whether the process died of SIGSEGV or SIGBUS.
  bool is_memory_fault() const;

 private:
  int status_;
};

}  // namespace jx
