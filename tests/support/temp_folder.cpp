#include "support/temp_folder.hpp"

#include <ftw.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <cstdio>

#include "os/files.hpp"

namespace jx {

TempFolder::TempFolder() : path_(testing::TempDir() + "jx-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

TempFolder::~TempFolder() {
  const auto remove = [](const char* path, const struct stat* /*status*/, int /*kind*/,
                         FTW* /*walk*/) { return std::remove(path); };
  ::nftw(path_.c_str(), remove, 16, FTW_DEPTH | FTW_PHYS);
}

std::string TempFolder::write(const std::string& name, const std::string& content) const {
  make_folder(path_ + name.substr(0, name.rfind('/')));
  write_output(path_ + name, content);
  return path_ + name;
}

}  // namespace jx
