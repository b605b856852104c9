#include "core/platform/power_modes.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>
#include <tuple>

#include "base/format.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

constexpr const char* kUsualConfiguration = "/etc/nvpmodel.conf";

using Words = std::vector<std::string>;

/// A tag's brackets need no blank beside them, and a comment may hold a whole tag.
Words words_of(std::string line) {
  std::replace(line.begin(), line.end(), '<', ' ');
  std::replace(line.begin(), line.end(), '>', ' ');
  std::istringstream words(line.substr(0, line.find('#')));
  return {std::istream_iterator<std::string>(words), std::istream_iterator<std::string>()};
}

std::optional<std::string> value_of(const Words& words, const std::string& key) {
  for (const std::string& word : words) {
    if (starts_with(word, key) && is_label(word.substr(key.size()))) return word.substr(key.size());
  }
  return std::nullopt;
}

std::optional<int> mode_number(const std::optional<std::string>& text) {
  const auto number = whole_number(text.value_or(""));
  if (!number || *number < 0 || *number > 9999) return std::nullopt;
  return static_cast<int>(*number);
}

/// Returns whether the line is a setting that we read.
bool add_setting(const Words& words, ModeLimits& limits) {
  const auto value = words.size() == 3 ? whole_number(words[2]) : std::nullopt;
  if (!value) return false;
  if (words[0] == "CPU_ONLINE") {
    limits.cpus += *value == 1 ? 1 : 0;
    return true;
  }
  if (words[1] != "MAX_FREQ") return false;
  const std::int64_t cap = *value <= 0 ? ModeLimits::kNoCap : *value;  // -1, or for memory 0
  if (words[0] == "GPU") {
    limits.gpu_hz = cap;
  } else if (words[0] == "EMC") {
    limits.memory_hz = cap;
  } else if (starts_with(words[0], "CPU_")) {
    limits.cpu_khz = std::max(cap, limits.cpu_khz.value_or(0));
  } else {
    return false;
  }
  return true;
}

/// `used` gets the lines that were read, which leaves out the comments and paths of a user's own.
std::vector<ModeLimits> parse_modes(const std::string& configuration, Words& used) {
  std::vector<ModeLimits> modes;
  bool in_mode = false;
  for (const std::string& line : split(configuration, '\n')) {
    const Words words = words_of(line);
    if (!starts_with(trim(line), "<")) {
      if (in_mode && add_setting(words, modes.back())) used.push_back(join(words, " "));
      continue;
    }
    const auto id = mode_number(value_of(words, "ID="));
    in_mode = id && words[0] == "POWER_MODEL";
    if (!in_mode) continue;
    modes.push_back({{*id, value_of(words, "NAME=")}, {}, {}, {}, 0});
    used.push_back(strf("< {} >", join(words, " ")));
  }
  return modes;
}

bool is_maxn(const ModeLimits& limits) {
  return starts_with(limits.mode.name.value_or(""), "MAXN");
}

/// The GPU and the memory come first, since they are what a transfer waits for.
auto speed_of(const ModeLimits& limits) {
  return std::make_tuple(is_maxn(limits), limits.gpu_hz, limits.memory_hz, limits.cpus,
                         limits.cpu_khz);
}

/// `best` is the fastest mode. Fewer cores at a higher clock are a choice, and no fault.
bool is_plainly_faster(const ModeLimits& best, const ModeLimits& other) {
  if (is_maxn(best) != is_maxn(other)) return true;
  if (best.gpu_hz != other.gpu_hz || best.memory_hz != other.memory_hz) return true;
  return speed_of(best) != speed_of(other) && best.cpu_khz >= other.cpu_khz;
}

}  // namespace

PowerModes read_power_modes(const SystemFiles& files) {
  const std::string named = files.uncaptured_text("/var/lib/nvpmodel/conf_file_path").value_or("");
  // Where another file is in use, the usual one has other modes and cannot stand in for it.
  const std::string path = starts_with(named, "/") ? named : kUsualConfiguration;
  Words used;
  PowerModes modes{std::nullopt, parse_modes(files.uncaptured_text(path).value_or(""), used)};
  if (!used.empty()) files.capture(kUsualConfiguration, join(used, "\n"));

  const Words status = words_of(files.text("/var/lib/nvpmodel/status").value_or(""));
  if (const auto id = mode_number(value_of(status, "pmode:"))) {
    modes.current = PowerMode{*id, std::nullopt};
    for (const ModeLimits& limits : modes.all) {
      if (limits.mode.id == *id) modes.current = limits.mode;
    }
  }
  return modes;
}

std::optional<PowerMode> fastest_mode(const PowerModes& modes) {
  const std::vector<ModeLimits>& all = modes.all;
  const auto best = std::max_element(all.begin(), all.end(), [](const auto& a, const auto& b) {
    return speed_of(a) < speed_of(b);
  });
  if (best == all.end()) return std::nullopt;
  const auto has_caps = [](const ModeLimits& limits) { return limits.gpu_hz.has_value(); };
  if (!is_maxn(*best) && !std::all_of(all.begin(), all.end(), has_caps)) return std::nullopt;
  if (!modes.current) return best->mode;
  for (const ModeLimits& limits : all) {
    if (limits.mode.id != modes.current->id) continue;
    return is_plainly_faster(*best, limits) ? best->mode : limits.mode;
  }
  return std::nullopt;  // the board is in a mode that this file lacks, so it is the wrong file
}

std::string mode_phrase(const PowerMode& mode) {
  return mode.name ? strf("{} (mode {})", *mode.name, mode.id) : strf("mode {}", mode.id);
}

void map_json(Json& json, PowerMode& mode) {
  json.field("id", mode.id);
  json.field("name", mode.name);
}

}  // namespace jx
