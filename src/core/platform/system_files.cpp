#include "core/platform/system_files.hpp"

#include <unistd.h>

#include <cstdlib>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/os/descriptor.hpp"
#include "base/os/files.hpp"
#include "base/sorting.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace jx {
namespace {

/// The largest is dpkg's list of packages, at a few megabytes.
constexpr std::size_t kLargestSystemFile = 32 * kMiB;
constexpr int kMostLinks = 40;

}  // namespace

// /etc/nvpmodel.conf and /proc/device-tree are absolute links, so the system's own way of following
// them would leave the copy and read this machine.
std::string SystemFiles::locate(const std::string& path) const {
  if (!is_copy()) return path;
  std::vector<std::string> ahead;
  const auto put_ahead = [&](const std::string& more) {
    const std::vector<std::string> parts = split(more, '/');
    ahead.insert(ahead.end(), parts.rbegin(), parts.rend());
  };
  put_ahead(path);
  std::string reached;
  for (int links = 0; !ahead.empty();) {
    const std::string part = ahead.back();
    ahead.pop_back();
    if (part.empty() || part == ".") continue;
    if (part == "..") {
      reached.resize(reached.empty() ? 0 : reached.rfind('/'));
    } else if (const auto target = link_target(strf("{}{}/{}", root_, reached, part))) {
      if (++links > kMostLinks) return "";
      if (starts_with(*target, "/")) reached.clear();
      put_ahead(*target);
    } else {
      reached += "/" + part;
    }
  }
  return root_ + reached;
}

std::optional<std::string> SystemFiles::uncaptured_text(const std::string& path) const {
  if (path.find('\0') != std::string::npos) return std::nullopt;
  const std::string file = locate(path);
  if (!is_regular_file(file)) return std::nullopt;  // a pipe would never end
  try {
    std::string text = trim(to_utf8(read_input(file, kLargestSystemFile)));
    if (!text.empty()) return text;
  } catch (const InputError&) {  // The file needs root, or its sensor is switched off.
  }
  return std::nullopt;
}

void SystemFiles::capture(const std::string& path, const std::string& text) const {
  if (captured_ != nullptr) (*captured_)[path] = text + "\n";
}

std::optional<std::string> SystemFiles::text(const std::string& path) const {
  auto text = uncaptured_text(path);
  if (text) capture(path, *text);
  return text;
}

std::optional<std::string> SystemFiles::label(const std::string& path) const {
  std::string text = uncaptured_text(path).value_or("");
  if (!is_label(text)) return std::nullopt;
  capture(path, text);
  return text;
}

std::optional<std::int64_t> SystemFiles::number(const std::string& path) const {
  const auto value = whole_number(uncaptured_text(path).value_or(""));
  if (value) capture(path, std::to_string(*value));
  return value;
}

bool SystemFiles::exists(const std::string& path) const {
  return path_exists(locate(path));
}

std::vector<std::string> SystemFiles::names(const std::string& folder) const {
  return list_directory(locate(folder));
}

std::vector<std::string> SystemFiles::numbered(const std::string& folder,
                                               const std::string& prefix) const {
  std::vector<std::string> paths;
  for (const std::string& name : names(folder)) {
    if (starts_with(name, prefix) && whole_number(name.substr(prefix.size()))) {
      paths.push_back(strf("{}/{}", folder, name));
    }
  }
  sort_by(paths, [](const std::string& path) { return path.size(); });
  return paths;
}

bool is_label(const std::string& text) {
  constexpr std::size_t kLongestLabel = 200;
  return !text.empty() && text.size() <= kLongestLabel && printable(text) == text;
}

std::optional<std::int64_t> whole_number(const std::string& text) {
  const std::size_t start = starts_with(text, "-") ? 1 : 0;
  constexpr std::size_t kMostDigits = 18;
  if (text.size() == start || text.size() > start + kMostDigits ||
      text.find_first_not_of("0123456789", start) != std::string::npos) {
    return std::nullopt;
  }
  return std::stoll(text);
}

void require_root(const std::string& folder) {
  if (!folder.empty() && ::access((folder + "/.").c_str(), R_OK) == 0) return;
  const std::string cause = folder.empty() ? "the path is empty" : last_error();
  throw InputError(
      strf("cannot read the folder '{}': {}. 'doctor --capture DIR' makes one", folder, cause));
}

std::string chosen_root() {
  const char* root = std::getenv(kRootVariable);
  if (root == nullptr || *root == '\0') return "";
  naming(kRootVariable, [&] { require_root(root); });
  return root;
}

}  // namespace jx
