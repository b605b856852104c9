#include "base/os/memory.hpp"

#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace jx {
namespace {

/// The number after `key` on the line that starts with it. cgroup's "max" is no number.
std::optional<std::uint64_t> number_in(const std::string& path, std::string_view key = "") {
  for (const std::string& line : split(read_system_file(path).value_or(""), '\n')) {
    std::uint64_t number = 0;
    if (starts_with(line, key) && std::istringstream(line.substr(key.size())) >> number)
      return number;
  }
  return std::nullopt;
}

/// File cache does not count as used, since the kernel gives it up on demand.
std::optional<std::uint64_t> cgroup_room(const std::string& folder, const char* limit_file,
                                         const char* used_key) {
  const auto limit = number_in(folder + limit_file);
  if (!limit) return std::nullopt;
  return *limit - std::min(*limit, number_in(folder + "/memory.stat", used_key).value_or(0));
}

}  // namespace

std::optional<std::uint64_t> available_host_bytes(const std::string& root) {
  std::optional<std::uint64_t> least;
  if (const auto kib = number_in(root + "/proc/meminfo", "MemAvailable:")) least = *kib * kKiB;
  for (const auto room :
       {cgroup_room(root + "/sys/fs/cgroup", "/memory.max", "anon "),
        cgroup_room(root + "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "total_rss ")}) {
    if (room) least = std::min(*room, least.value_or(*room));
  }
  return least;
}

void require_memory(std::uint64_t bytes, std::optional<std::uint64_t> available, const char* kind) {
  if (available && bytes > *available) {
    throw InputError(strf("needs {} of {}, and {} is free", format_bytes(bytes), kind,
                          format_bytes(*available)));
  }
}

}  // namespace jx
