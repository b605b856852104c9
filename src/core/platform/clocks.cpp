#include "core/platform/clocks.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace jx {
namespace {

constexpr const char* kDevfreq = "/sys/class/devfreq";
constexpr const char* kCpuFolder = "/sys/devices/system/cpu";
constexpr const char* kMemoryNode = "/sys/class/devfreq/bwmgr/";  // from L4T 38
constexpr double kHertz = 1e-6;
constexpr double kKilohertz = 1e-3;

/// A switched-off GPU reads 0, and a cap that is not set reads 0 or the largest integer.
std::optional<double> mhz_in(const SystemFiles& files, const std::string& path, double unit) {
  const double mhz = static_cast<double>(files.number(path).value_or(0)) * unit;
  if (mhz < 1 || mhz > 20000) return std::nullopt;
  return std::round(mhz * 1e3) / 1e3;
}

std::optional<double> first_mhz(const SystemFiles& files, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (const auto mhz = mhz_in(files, path, kHertz)) return mhz;
  }
  return std::nullopt;
}

Clock read_clock(const SystemFiles& files, const std::string& prefix, double unit) {
  Clock clock{mhz_in(files, prefix + "cur_freq", unit), mhz_in(files, prefix + "min_freq", unit),
              mhz_in(files, prefix + "max_freq", unit), std::nullopt};
  if (clock.min_mhz && clock.max_mhz) clock.locked = *clock.min_mhz >= *clock.max_mhz;
  return clock;
}

/// Other engines share the devfreq folder, and Thor has a second node, "gpu-nvd-0", for video.
std::optional<std::string> gpu_node(const SystemFiles& files) {
  const std::vector<std::string> chips = {"gpu", "gp10b", "gv11b", "ga10b", "gb10b", "gpu-gpc-0"};
  for (const std::string& name : files.names(kDevfreq)) {
    if (std::find(chips.begin(), chips.end(), split(name, '.').back()) != chips.end()) {
      return kDevfreq + ("/" + name) + "/";
    }
  }
  return std::nullopt;
}

/// The first CPU cannot be switched off, and has no file that says so.
std::vector<std::string> online_cpus(const SystemFiles& files) {
  std::vector<std::string> online;
  for (const std::string& cpu : files.numbered(kCpuFolder, "cpu")) {
    const bool is_online = files.number(cpu + "/online") != 0;
    files.capture(cpu + "/online", is_online ? "1" : "0");
    if (is_online) online.push_back(cpu + "/cpufreq/scaling_");
  }
  return online;
}

Clock read_cpu_clock(const SystemFiles& files, const std::vector<std::string>& cpus) {
  Clock all;
  std::size_t known = 0;
  for (const std::string& cpu : cpus) {
    const Clock one = read_clock(files, cpu, kKilohertz);
    all.now_mhz = std::max(all.now_mhz, one.now_mhz);
    all.max_mhz = std::max(all.max_mhz, one.max_mhz);
    if (one.min_mhz) all.min_mhz = std::min(*one.min_mhz, all.min_mhz.value_or(*one.min_mhz));
    if (!one.locked) continue;
    all.locked = all.locked.value_or(true) && *one.locked;
    ++known;
  }
  if (all.locked.value_or(false) && known < cpus.size()) all.locked.reset();
  return all;
}

/// Before L4T 38 only root can read the rate.
std::optional<double> memory_rate(const SystemFiles& files) {
  return first_mhz(
      files, {kMemoryNode + std::string("cur_freq"), "/sys/kernel/debug/bpmp/debug/clk/emc/rate",
              "/sys/kernel/debug/clk/override.emc/clk_rate"});
}

Clock read_memory_clock(const SystemFiles& files) {
  Clock clock = read_clock(files, kMemoryNode, kHertz);
  if (clock.locked == false) clock.locked.reset();  // The floor may stay low on a locked clock.
  clock.now_mhz = memory_rate(files);
  if (!clock.max_mhz) {
    clock.max_mhz = first_mhz(
        files, {"/sys/kernel/nvpmodel_clk_cap/emc", "/sys/kernel/nvpmodel_emc_cap/emc_iso_cap"});
  }
  return clock;
}

}  // namespace

std::optional<bool> Clocks::locked() const {
  return gpu.locked.value_or(false) ? cpu.locked : gpu.locked;
}

Clocks read_clocks(const SystemFiles& files) {
  Clocks clocks;
  if (const auto node = gpu_node(files)) {
    clocks.gpu = read_clock(files, *node, kHertz);
    const auto tenths = files.number(*node + "device/load");
    if (tenths >= 0 && tenths <= 1000) clocks.gpu_load_percent = static_cast<double>(*tenths) / 10;
  }
  const std::vector<std::string> cpus = online_cpus(files);
  clocks.cpu = read_cpu_clock(files, cpus);
  clocks.cpus_online = static_cast<int>(cpus.size());
  clocks.cpus = static_cast<int>(files.numbered(kCpuFolder, "cpu").size());
  clocks.memory = read_memory_clock(files);
  return clocks;
}

ClockFiles::ClockFiles(SystemFiles files)
    : files_(std::move(files)), gpu_(gpu_node(files_)), cpus_(online_cpus(files_)) {}

std::optional<double> ClockFiles::gpu_mhz() const {
  return gpu_ ? mhz_in(files_, *gpu_ + "cur_freq", kHertz) : std::nullopt;
}

std::optional<double> ClockFiles::cpu_mhz() const {
  std::optional<double> highest;
  for (const std::string& cpu : cpus_) {
    highest = std::max(highest, mhz_in(files_, cpu + "cur_freq", kKilohertz));
  }
  return highest;
}

std::optional<double> ClockFiles::memory_mhz() const {
  return memory_rate(files_);
}

void map_json(Json& json, Clock& clock) {
  json.field("now_mhz", clock.now_mhz);
  json.field("min_mhz", clock.min_mhz);
  json.field("max_mhz", clock.max_mhz);
  json.field("locked", clock.locked);
}

void map_json(Json& json, Clocks& clocks) {
  json.field("gpu", clocks.gpu);
  json.field("cpu", clocks.cpu);
  json.field("memory", clocks.memory);
  json.field("cpus_online", clocks.cpus_online);
  json.field("cpus", clocks.cpus);
  json.field("gpu_load_percent", clocks.gpu_load_percent);
}

}  // namespace jx
