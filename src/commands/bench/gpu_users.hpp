#pragma once

#include <sys/types.h>

#include <map>
#include <set>

#include "core/model/finding.hpp"

namespace jx {

/// Notices other processes that have CUDA's driver loaded and keep running. It sees only those
/// whose mappings this user may read.
class GpuUsers {
 public:
  /// Call it while none of our own workers is alive.
  void look();

  /// Nothing unless such a process ran between two looks.
  std::optional<Finding> finding() const;

 private:
  std::map<pid_t, std::uint64_t> cpu_ticks_;
  std::set<std::string> names_;
};

}  // namespace jx
