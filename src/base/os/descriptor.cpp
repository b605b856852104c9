#include "base/os/descriptor.hpp"

#include <sys/stat.h>

#include <array>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/units.hpp"

namespace jx {

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

std::string read_all(int fd, std::size_t limit, std::string bytes) {
  const auto require_within_limit = [&](std::size_t size) {
    if (size > limit) throw InputError(strf("larger than the limit of {}", format_bytes(limit)));
  };
  struct stat status {};
  if (::fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    require_within_limit(static_cast<std::size_t>(status.st_size));
    bytes.reserve(static_cast<std::size_t>(status.st_size));
  }
  std::array<char, 65536> chunk{};
  for (;;) {
    const ssize_t count = ::read(fd, chunk.data(), chunk.size());
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) throw InputError("cannot read it: " + last_error());
    if (count > 0) bytes.append(chunk.data(), static_cast<std::size_t>(count));
    require_within_limit(bytes.size());
  }
}

}  // namespace jx
