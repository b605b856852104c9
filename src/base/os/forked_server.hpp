#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/os/descriptor.hpp"

namespace jx {

/// A fork of this process that answers requests one at a time. CUDA does not survive a fork, so
/// make it before the first CUDA call, and before any thread.
class ForkedServer {
 public:
  using Answer = std::function<std::string(const std::string&)>;

  explicit ForkedServer(const Answer& answer);

  /// The fork gets more variables, each NAME=VALUE, and becomes `command`, which calls `serve`.
  ForkedServer(const std::vector<std::string>& command, std::vector<std::string> variables);
  static void serve(const Answer& answer);

  ~ForkedServer();

  /// Blocks. Neither side's text holds a line break. Throws WorkerCrash if the process has died.
  std::string ask(const std::string& request);

  // These are the two halves of `ask`.
  void send(const std::string& request);
  std::string receive();

 private:
  Descriptor socket_;
  pid_t child_ = 0;
};

/// Ordinary pageable memory that stays shared with later forks.
std::shared_ptr<std::uint8_t> shared_memory(std::size_t bytes);

}  // namespace jx
