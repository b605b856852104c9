#pragma once

#include <sys/types.h>

#include <set>
#include <string>

namespace jx {

/// Whether the process has loaded the driver, and not our library, which is at that path.
bool has_driver_without(const std::string& library, pid_t pid);

/// Watches from outside for a process of the user's program that has the driver without our
/// library, as after `env -i`. Nothing inside such a process could tell us of it.
class UnseenProcesses {
 public:
  explicit UnseenProcesses(std::string library) : library_(std::move(library)) {}

  /// Looks a few times a second, however often it is called.
  void look();

  /// A sentence that names such a process, or nothing.
  const std::string& found() const { return found_; }

 private:
  std::string library_;
  std::set<pid_t> suspects_;
  double look_at_us_ = 0;
  std::string found_;
};

}  // namespace jx
