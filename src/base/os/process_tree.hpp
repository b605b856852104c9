#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace jx {

struct LivingProcess {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t group = 0;
  std::string name;  ///< The kernel keeps 15 bytes of it.
  std::uint64_t cpu_ticks = 0;
};

/// Nothing for a process that has ended, whether or not it has been waited for.
std::optional<LivingProcess> living_process(pid_t pid);

std::vector<LivingProcess> living_processes();

/// Our living descendants, less those in `left_out` and theirs. Orphans count too, since
/// `run_users_program` adopts them.
std::vector<LivingProcess> descendants(const std::vector<LivingProcess>& left_out = {});

}  // namespace jx
