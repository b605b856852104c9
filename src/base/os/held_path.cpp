#include "base/os/held_path.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "base/os/files.hpp"

namespace jx {

bool hold_path(int descriptor, const std::string& path) {
  ::flock(descriptor, LOCK_EX);  // Where there are no locks, nothing is taken for abandoned either.
  return path_exists(path);
}

void if_abandoned(const std::string& path, const std::function<void()>& use) {
  const Descriptor opened(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (opened && ::flock(opened.get(), LOCK_EX | LOCK_NB) == 0) use();
}

}  // namespace jx
