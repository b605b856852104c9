#include "commands/trace/privacy.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/os/files.hpp"
#include "base/redaction.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

void replace_all(std::string& text, const std::string& part, const std::string& with) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += with.size()) {
    text.replace(at, part.size(), with);
  }
}

/// What only this machine knows to be private.
std::string without_own_names(const std::string& text) {
  constexpr std::size_t kLongestText = 2000;  // std::regex takes stack for each byte.
  std::string safe = text.substr(0, kLongestText);
  std::array<char, 256> host{};
  // Only where it is used as one: a board is often called "nano" or "jetson".
  if (::gethostname(host.data(), host.size() - 1) == 0 && host[0] != '\0')
    replace_all(safe, host.data() + std::string(":"), "ADDRESS:");
  return without_home(safe);
}

}  // namespace

std::string without_home(std::string text) {
  const char* own_home = std::getenv("HOME");
  if (own_home != nullptr && std::string(own_home).size() > 1)
    replace_all(text, own_home + std::string("/"), "~/");
  return without_home_folders(text);
}

std::string without_names(const std::string& text) {
  return redacted_source(without_own_names(text));
}

std::vector<std::string> anonymous_command(const std::vector<std::string>& command) {
  std::vector<std::string> words;
  for (const std::string& word : command) {
    const bool is_users_file =
        starts_with(word, "/") && !starts_with(word, "/usr/") && is_regular_file(word);
    words.push_back(without_own_names(is_users_file ? anonymous_path(word) : word));
  }
  return redacted_command(words);
}

}  // namespace jx
