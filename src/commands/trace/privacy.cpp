#include "commands/trace/privacy.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <regex>

#include "base/os/files.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

void replace_all(std::string& text, const std::string& part, const std::string& with) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += with.size()) {
    text.replace(at, part.size(), with);
  }
}

}  // namespace

std::string without_home(std::string text) {
  static const std::regex home(R"((/run)?/(home|media)/[^/\s"',)]+)");
  const char* own_home = std::getenv("HOME");
  if (own_home != nullptr && std::string(own_home).size() > 1)
    replace_all(text, own_home + std::string("/"), "~/");
  return std::regex_replace(text, home, "~");
}

std::string without_names(const std::string& text) {
  static const std::regex address(
      R"([A-Za-z][\w+.-]*://[^\s"',)]*|\b\d{1,3}(\.\d{1,3}){3}\b(:\d+)?|[\w.-]+@[\w-]+\.[\w.-]+:\S*|)"
      R"([\w.-]+\.(local|lan)\b(?![(.\w])(:\d+)?)");
  std::string safe = std::regex_replace(text.substr(0, 1000), address, "ADDRESS");
  std::array<char, 256> host{};
  // Only where it is used as one: a board is often called "nano" or "jetson".
  if (::gethostname(host.data(), host.size() - 1) == 0)
    replace_all(safe, host.data() + std::string(":"), "ADDRESS:");
  return without_home(safe);
}

std::vector<std::string> anonymous_command(const std::vector<std::string>& command) {
  std::vector<std::string> words;
  for (const std::string& word : command) {
    const bool is_users_file =
        starts_with(word, "/") && !starts_with(word, "/usr/") && is_regular_file(word);
    words.push_back(without_names(is_users_file ? anonymous_path(word) : word));
  }
  return words;
}

}  // namespace jx
