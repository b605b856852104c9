#include "platform/clocks.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "os/files.hpp"

namespace jx {
namespace {

/// Whether PREFIXmin_freq and PREFIXmax_freq agree.
std::optional<bool> is_pinned(const std::string& prefix) {
  const auto frequency = [&](const char* name) {
    return std::strtoull(read_system_file(prefix + name).value_or("").c_str(), nullptr, 10);
  };
  const auto lowest = frequency("min_freq");
  const auto highest = frequency("max_freq");
  if (lowest == 0 || highest == 0) return std::nullopt;
  return lowest == highest;
}

/// Other engines share the devfreq folder, and Thor has a second node, "gpu-nvd-0", for video.
bool is_gpu_node(const std::string& name) {
  const std::vector<std::string> chips = {"gpu", "gp10b", "gv11b", "ga10b", "gb10b", "gpu-gpc-0"};
  return std::find(chips.begin(), chips.end(), split(name, '.').back()) != chips.end();
}

}  // namespace

std::optional<std::string> gpu_devfreq_node(const std::string& root) {
  const std::string devfreq = root + "/sys/class/devfreq/";
  const std::vector<std::string> nodes = list_directory(devfreq);
  const auto gpu = std::find_if(nodes.begin(), nodes.end(), is_gpu_node);
  if (gpu == nodes.end()) return std::nullopt;
  return devfreq + *gpu + "/";
}

std::optional<bool> read_clocks_locked(const std::string& root) {
  const auto gpu = gpu_devfreq_node(root);
  const std::optional<bool> gpu_pinned = gpu ? is_pinned(*gpu) : std::nullopt;
  if (!gpu_pinned.value_or(false)) return gpu_pinned;

  const std::string cpus = root + "/sys/devices/system/cpu/";
  std::optional<bool> locked;
  for (const std::string& name : list_directory(cpus)) {
    const std::string cpu = cpus + name;
    if (trim(read_system_file(cpu + "/online").value_or("1")) == "0") continue;
    if (const auto pinned = is_pinned(cpu + "/cpufreq/scaling_")) {
      locked = locked.value_or(true) && *pinned;
    }
  }
  return locked;
}

}  // namespace jx
