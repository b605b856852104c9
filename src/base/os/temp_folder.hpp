#pragma once

#include <string>

#include "base/os/descriptor.hpp"

namespace jx {

/// A new folder in TMPDIR or /tmp, which is removed with everything in it.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }

  /// `name` starts with a slash. Makes the folders on the way, and returns the full path.
  std::string write(const std::string& name, const std::string& content) const;

 private:
  std::string path_;
  Descriptor lock_;
};

/// Removes this user's TempFolders whose processes were killed.
void remove_abandoned_temp_folders();

}  // namespace jx
