#include "core/platform/release.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>

#include "base/format.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

/// "36.4.3", and not the "36.4" of a file that was cut short.
bool is_l4t_number(const std::string& text) {
  const std::vector<std::string> parts = split(text, '.');
  return parts.size() == 3 && std::all_of(parts.begin(), parts.end(), [](const std::string& part) {
           return whole_number(part) >= 0;
         });
}

std::optional<std::string> l4t_of_package(const SystemFiles& files) {
  const std::string path = "/var/lib/dpkg/status";
  const std::string heading = "Package: nvidia-l4t-core\n";
  const std::string status = "Status: install ok installed\n";
  const std::string packages = files.uncaptured_text(path).value_or("");
  const std::size_t start = packages.find(heading);
  if (start == std::string::npos) return std::nullopt;
  const std::string entry = packages.substr(start, packages.find("\n\n", start) - start);
  if (entry.find(" ok installed") == std::string::npos) return std::nullopt;
  for (const std::string& line : split(entry, '\n')) {
    if (!starts_with(line, "Version:")) continue;
    std::string version = trim(split(line.substr(line.find(':') + 1), '-').front());
    if (!is_l4t_number(version)) break;
    files.capture(path, strf("{}{}Version: {}", heading, status, version));
    return version;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> read_l4t(const SystemFiles& files) {
  const std::string line = split(files.uncaptured_text(kReleaseFile).value_or(""), '\n').front();
  const auto l4t = parse_l4t(line);
  if (files.exists(kReleaseFile)) files.capture(kReleaseFile, l4t ? line : "");
  return l4t ? l4t : l4t_of_package(files);
}

std::optional<std::string> parse_l4t(const std::string& release_file) {
  std::array<char, 4> major{};
  std::array<char, 12> revision{};
  if (std::sscanf(release_file.c_str(), "# R%3[0-9] (release), REVISION: %11[0-9.]", major.data(),
                  revision.data()) != 2) {
    return std::nullopt;
  }
  std::string l4t = strf("{}.{}", major.data(), revision.data());
  if (!is_l4t_number(l4t)) return std::nullopt;
  return l4t;
}

std::optional<std::string> jetpack_of(const std::string& l4t) {
  static const std::map<std::string, std::string> releases = {
      {"32.4.3", "4.4"},   {"32.4.4", "4.4.1"}, {"32.5.0", "4.5"},    {"32.5.1", "4.5.1"},
      {"32.5.2", "4.5.1"}, {"32.6.1", "4.6"},   {"35.1.0", "5.0.2"},  {"35.2.1", "5.1"},
      {"35.3.1", "5.1.1"}, {"35.4.1", "5.1.2"}, {"35.5.0", "5.1.3"},  {"35.6.0", "5.1.4"},
      {"35.6.1", "5.1.5"}, {"35.6.2", "5.1.5"}, {"35.6.3", "5.1.5"},  {"35.6.4", "5.1.6"},
      {"36.3.0", "6.0"},   {"36.4.0", "6.1"},   {"36.2.0", "6.0 DP"}, {"36.4.3", "6.2"},
      {"36.4.4", "6.2.1"}, {"36.4.7", "6.2.1"}, {"36.5.0", "6.2.2"},  {"38.4.0", "7.1"},
      {"39.2.0", "7.2"}};
  static const std::map<std::string, std::string> series = {
      {"32", "4.x"}, {"35", "5.x"}, {"36", "6.x"}, {"38", "7.x"}, {"39", "7.x"}};
  if (releases.count(l4t) != 0) return releases.at(l4t);
  if (starts_with(l4t, "32.7.")) return "4.6." + l4t.substr(5);
  if (starts_with(l4t, "38.2.")) return "7.0";
  const std::string major = split(l4t, '.').front();
  if (series.count(major) != 0) return series.at(major);
  return std::nullopt;
}

}  // namespace jx
