#include "base/os/temp_folder.hpp"

#include <cstdlib>
#include <experimental/filesystem>

#include "base/error.hpp"
#include "base/os/descriptor.hpp"
#include "base/os/files.hpp"

namespace jx {

TempFolder::TempFolder() {
  const char* named = std::getenv("TMPDIR");
  const std::string parent = named != nullptr && *named == '/' ? named : "/tmp";
  path_ = parent + "/jetson-xfer-XXXXXX";
  if (::mkdtemp(path_.data()) == nullptr) {
    throw Error(Exit::CannotRun, "cannot make a folder in " + parent + ": " + last_error());
  }
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::experimental::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, const std::string& content) const {
  make_folder(path_ + name.substr(0, name.rfind('/')));
  write_output(path_ + name, content);
  return path_ + name;
}

}  // namespace jx
