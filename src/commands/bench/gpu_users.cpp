#include "commands/bench/gpu_users.hpp"

#include <unistd.h>

#include <utility>

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/os/process_tree.hpp"
#include "base/text.hpp"
#include "core/model/catalogue.hpp"

namespace jx {

void GpuUsers::look() {
  constexpr std::size_t kMostNames = 3;
  // The driver's own threads wake now and then in a process that is idle.
  constexpr std::uint64_t kIdleTicks = 2;
  const std::map<pid_t, std::uint64_t> earlier = std::exchange(cpu_ticks_, {});
  for (const LivingProcess& process : living_processes()) {
    cpu_ticks_[process.pid] = process.cpu_ticks;
    const auto before = earlier.find(process.pid);
    const bool has_run =
        process.cpu_ticks > kIdleTicks + (before == earlier.end() ? 0 : before->second);
    if (earlier.empty() || !has_run || process.pid == ::getpid() || names_.size() == kMostNames) {
      continue;
    }
    // An import alone loads the driver. Only a context maps the GPU's own device files too.
    const std::string maps = read_system_file(strf("/proc/{}/maps", process.pid)).value_or("");
    const auto has = [&](const char* part) { return maps.find(part) != std::string::npos; };
    if (has("/libcuda.so") && (has("/dev/nv") || has("dmabuf"))) names_.insert(process.name);
  }
}

std::optional<Finding> GpuUsers::finding() const {
  if (names_.empty()) return std::nullopt;
  return word_finding({FindingId::SharedGpu, "bench"},
                      fact("others", join_prose({names_.begin(), names_.end()})));
}

}  // namespace jx
