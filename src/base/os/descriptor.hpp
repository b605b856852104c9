#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace jx {

/// Owns a file descriptor; -1 is none.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// The text of errno.
inline std::string last_error() {
  return std::strerror(errno);
}

/// False, with errno set, if not every byte could be written.
bool write_all(int fd, std::string_view bytes);

/// Blocks until the end of the input. Throws InputError on a failure or past `limit` bytes.
/// `bytes` is what was already read from it.
std::string read_all(int fd, std::size_t limit, std::string bytes = {});

}  // namespace jx
