#include "core/platform/board.hpp"

#include "base/text.hpp"
#include "core/platform/clocks.hpp"
#include "core/platform/release.hpp"

namespace jx {
namespace {

/// A device tree's property is a list of strings, each ended by a NUL.
std::vector<std::string> strings_in(const SystemFiles& files, const std::string& path) {
  std::vector<std::string> strings;
  for (const std::string& entry : split(files.text(path).value_or(""), '\0')) {
    if (trim(entry).empty()) continue;
    if (!is_label(trim(entry))) return {};
    strings.push_back(trim(entry));
  }
  return strings;
}

std::vector<std::string> device_tree(const SystemFiles& files, const std::string& name) {
  const std::vector<std::string> strings = strings_in(files, "/proc/device-tree/" + name);
  return !strings.empty() ? strings : strings_in(files, "/sys/firmware/devicetree/base/" + name);
}

std::optional<std::string> read_model(const SystemFiles& files) {
  std::vector<std::string> names = device_tree(files, "model");
  if (names.empty()) names = strings_in(files, "/tmp/nv_jetson_model");  // jetson-containers
  if (names.empty()) return std::nullopt;
  return names.front();
}

/// The SoC is not always the last entry, and a family such as "tegra23x" may be listed too.
std::optional<std::string> read_soc(const SystemFiles& files) {
  const std::string prefix = "nvidia,tegra";
  for (const std::string& entry : device_tree(files, "compatible")) {
    if (starts_with(entry, prefix) && whole_number(entry.substr(prefix.size())) > 0) {
      return entry.substr(entry.find(',') + 1);
    }
  }
  return std::nullopt;
}

/// The rest of a kernel's name is whatever its builder chose.
bool has_tegra_kernel(const SystemFiles& files) {
  const std::string path = "/proc/sys/kernel/osrelease";
  const std::string name = files.uncaptured_text(path).value_or("");
  if (name.find("tegra") == std::string::npos) return false;
  files.capture(path, name.substr(0, name.find_first_not_of("0123456789.")) + "-tegra");
  return true;
}

}  // namespace

Board read_board(const SystemFiles& files) {
  Board board;
  board.model = read_model(files);
  board.soc = read_soc(files);
  board.is_jetson = has_tegra_kernel(files) || board.soc || files.exists(kReleaseFile) ||
                    board.model.value_or("").find("Jetson") != std::string::npos;
  if (board.is_jetson) board.l4t = read_l4t(files);
  if (board.l4t) board.jetpack = jetpack_of(*board.l4t);
  const PowerModes modes = read_power_modes(files);
  board.power_mode = modes.current;
  if (const auto fastest = fastest_mode(modes);
      fastest && modes.current && fastest->id != modes.current->id)
    board.faster_power_mode = fastest;
  board.clocks_locked = read_clocks(files).locked();
  board.from_copy = files.is_copy();
  return board;
}

Board read_board(const std::string& root) {
  return read_board(SystemFiles(root));
}

Board read_this_board() {
  return read_board(chosen_root());
}

}  // namespace jx
