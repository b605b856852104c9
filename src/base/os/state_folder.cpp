#include "base/os/state_folder.hpp"

#include <sys/stat.h>

#include <cstdlib>
#include <tuple>

#include "base/error.hpp"
#include "base/os/files.hpp"

namespace jx {
namespace {

std::string state_home() {
  const char* named = std::getenv("XDG_STATE_HOME");
  if (named != nullptr && *named == '/') return named;
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home == '/') return home + std::string("/.local/state");
  throw Error(Exit::CannotRun, "HOME is not set");
}

}  // namespace

std::string state_folder() {
  std::string path = state_home() + "/jetson-xfer";
  make_folder(path, 0700, give_to_folders_owner);
  return path;
}

void give_to_folders_owner(const std::string& path) {
  struct stat folder {};
  if (::geteuid() == 0 && ::stat(folder_of(path).c_str(), &folder) == 0)
    std::ignore = ::lchown(path.c_str(), folder.st_uid, folder.st_gid);
}

}  // namespace jx
