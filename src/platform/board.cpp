#include "platform/board.hpp"

#include <cstdlib>

#include "base/text.hpp"
#include "os/files.hpp"
#include "platform/clocks.hpp"
#include "platform/release.hpp"

namespace jx {
namespace {

constexpr const char* kDigits = "0123456789";

std::optional<std::string> first_text(const std::string& root,
                                      const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    std::string text = trim(read_system_file(root + path).value_or(""));
    if (!text.empty()) return text;
  }
  return std::nullopt;
}

std::optional<std::string> device_tree(const std::string& root, const std::string& name) {
  return first_text(root, {"/proc/device-tree/" + name, "/sys/firmware/devicetree/base/" + name});
}

/// The SoC is not always the last entry, and a family such as "tegra23x" may be listed too.
std::optional<std::string> soc_in(const std::string& compatible) {
  const std::string prefix = "nvidia,tegra";
  for (const std::string& entry : split(compatible, '\0')) {
    if (starts_with(entry, prefix) && entry.size() > prefix.size() &&
        entry.find_first_not_of(kDigits, prefix.size()) == std::string::npos) {
      return entry.substr(entry.find(',') + 1);
    }
  }
  return std::nullopt;
}

/// The text after `key`, up to a blank or the end of a tag.
std::string word_after(const std::string& text, const std::string& key) {
  const std::size_t at = text.find(key);
  if (at == std::string::npos) return {};
  const std::size_t start = at + key.size();
  return text.substr(start, text.find_first_of(" \t\r\n>", start) - start);
}

std::optional<int> decimal(const std::string& text) {
  if (text.empty() || text.size() > 9 || text.find_first_not_of(kDigits) != std::string::npos) {
    return std::nullopt;
  }
  return std::stoi(text);
}

std::optional<PowerMode> read_power_mode(const std::string& root) {
  const auto id =
      decimal(word_after(first_text(root, {"/var/lib/nvpmodel/status"}).value_or(""), "pmode:"));
  if (!id) return std::nullopt;
  std::vector<std::string> configurations = {"/etc/nvpmodel.conf"};
  if (const auto named = first_text(root, {"/var/lib/nvpmodel/conf_file_path"})) {
    configurations.insert(configurations.begin(), *named);
  }
  PowerMode mode{*id, std::nullopt};
  for (const std::string& line : split(first_text(root, configurations).value_or(""), '\n')) {
    const std::string name = word_after(line, "NAME=");
    if (starts_with(trim(line), "<") && line.find("POWER_MODEL") != std::string::npos &&
        decimal(word_after(line, "ID=")) == id && !name.empty()) {
      mode.name = name;
    }
  }
  return mode;
}

}  // namespace

Board read_board(const std::string& root) {
  Board board;
  board.model = device_tree(root, "model");
  if (!board.model) board.model = first_text(root, {"/tmp/nv_jetson_model"});  // jetson-containers
  board.soc = soc_in(device_tree(root, "compatible").value_or(""));
  board.l4t = parse_l4t(first_text(root, {"/etc/nv_tegra_release"}).value_or(""));
  if (board.l4t) board.jetpack = jetpack_of(*board.l4t);
  board.power_mode = read_power_mode(root);
  board.clocks_locked = read_clocks_locked(root);
  const std::string kernel = first_text(root, {"/proc/sys/kernel/osrelease"}).value_or("");
  board.is_jetson = board.soc || path_exists(root + "/etc/nv_tegra_release") ||
                    kernel.find("tegra") != std::string::npos;
  return board;
}

Board read_this_board() {
  const char* root = std::getenv("JETSON_XFER_ROOT");
  return read_board(root != nullptr ? root : "");
}

void map_json(Json& json, PowerMode& mode) {
  json.field("id", mode.id);
  json.field("name", mode.name);
}

}  // namespace jx
