#include "core/platform/machine_state.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace jx {
namespace {

/// "CUDA Version 10.2.300" in version.txt, and from 11.1 the first version in version.json.
std::optional<std::string> read_toolkit(const SystemFiles& files) {
  const std::string plain = "/usr/local/cuda/version.txt";
  std::string text = files.uncaptured_text("/usr/local/cuda/version.json")
                         .value_or(files.uncaptured_text(plain).value_or(""));
  const std::size_t start = text.find_first_of("0123456789", lower(text).find("version"));
  if (start == std::string::npos) return std::nullopt;
  text = text.substr(start, text.find_first_not_of("0123456789.", start) - start);
  const std::vector<std::string> parts = split(text, '.');
  if (parts.size() != 3 || !whole_number(parts[0]) || !whole_number(parts[1])) return std::nullopt;
  files.capture(plain, "CUDA Version " + text);
  return strf("{}.{}", parts[0], parts[1]);
}

void read_memory(const SystemFiles& files, MachineState& state) {
  const std::string path = "/proc/meminfo";
  std::vector<std::string> used;
  for (const std::string& line : split(files.uncaptured_text(path).value_or(""), '\n')) {
    const std::vector<std::string> parts = split(trim(line), ':');
    const bool is_total = parts[0] == "MemTotal";
    if ((!is_total && parts[0] != "MemAvailable") || !ends_with(parts.back(), " kB")) continue;
    const auto kib = whole_number(trim(parts.back().substr(0, parts.back().size() - 3)));
    if (!kib || *kib < 0 || static_cast<std::uint64_t>(*kib) > 1024 * kGiB) continue;
    (is_total ? state.memory_bytes : state.available_bytes) =
        static_cast<std::uint64_t>(*kib) * kKiB;
    used.push_back(strf("{}: {} kB", parts[0], *kib));
  }
  if (!used.empty()) files.capture(path, join(used, "\n"));
}

}  // namespace

MachineState read_machine_state(const SystemFiles& files) {
  MachineState state;
  state.cuda_toolkit = read_toolkit(files);
  const PowerModes modes = read_power_modes(files);
  for (const ModeLimits& limits : modes.all) state.power_modes.push_back(limits.mode);
  state.fastest_power_mode = fastest_mode(modes);
  state.clocks = read_clocks(files);
  state.thermal = ThermalFiles(files).read();
  read_memory(files, state);
  return state;
}

void map_json(Json& json, MachineState& state) {
  json.field("cuda_toolkit", state.cuda_toolkit);
  json.field("power_modes", state.power_modes);
  json.field("fastest_power_mode", state.fastest_power_mode);
  json.field("clocks", state.clocks);
  json.field("thermal", state.thermal);
  json.field("memory_bytes", state.memory_bytes);
  json.field("available_bytes", state.available_bytes);
}

}  // namespace jx
