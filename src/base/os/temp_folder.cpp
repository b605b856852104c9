#include "base/os/temp_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>
#include <experimental/filesystem>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "base/os/held_path.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

constexpr const char* kTempPrefix = "jetson-xfer-held-";

std::string temp_parent() {
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named == '/' ? named : "/tmp";
}

void remove_folder(const std::string& path) {
  std::error_code ignored;
  std::experimental::filesystem::remove_all(path, ignored);
}

}  // namespace

TempFolder::TempFolder() {
  do {
    path_ = temp_parent() + "/" + kTempPrefix + "XXXXXX";
    if (::mkdtemp(path_.data()) == nullptr) {
      throw Error(Exit::CannotRun, "cannot make a folder in " + temp_parent() + ": " +
                                       last_error() + ". TMPDIR names another place");
    }
    lock_ = Descriptor(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  } while (!hold_path(lock_.get(), path_));
}

TempFolder::~TempFolder() {
  remove_folder(path_);
}

std::string TempFolder::write(const std::string& name, const std::string& content) const {
  make_folder(path_ + name.substr(0, name.rfind('/')));
  write_output(path_ + name, content);
  return path_ + name;
}

void remove_abandoned_temp_folders() {
  const std::string parent = temp_parent() + "/";
  for (const std::string& name : list_directory(parent)) {
    const std::string path = parent + name;
    struct stat status {};
    if (starts_with(name, kTempPrefix) && ::lstat(path.c_str(), &status) == 0 &&
        S_ISDIR(status.st_mode) && status.st_uid == ::geteuid()) {
      if_abandoned(path, [&] { remove_folder(path); });
    }
  }
}

}  // namespace jx
