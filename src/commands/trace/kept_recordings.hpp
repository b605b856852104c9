#pragma once

#include <string>

#include "base/os/files.hpp"

namespace jx {

// A run's recording has a place in the state folder until its report is out, so that it can be
// found after a kill or a loss of power. The places are numbered, since a board's clock may jump.

/// The draft of a --record file has a name that can be seen, in case it is all that is left.
constexpr const char* kUnfinishedPrefix = "jetson-xfer-unfinished-";

/// One such place. It is given up with this object, unless `keep` was called.
class KeptRecording {
 public:
  /// A new file, or with `draft` a link to that. Throws an Error.
  explicit KeptRecording(const OutputFile* draft);
  KeptRecording(const KeptRecording&) = delete;
  KeptRecording& operator=(const KeptRecording&) = delete;
  ~KeptRecording();

  /// Of the new file.
  int descriptor() const { return file_.get(); }
  const std::string& path() const { return path_; }

  void keep() { is_kept_ = true; }

 private:
  bool make(const OutputFile* draft);

  std::string path_;
  Descriptor file_;
  bool is_kept_ = false;
};

/// Says where earlier runs have left recordings, and removes all but the latest five.
void tell_of_kept_recordings();

/// "jetson-xfer report PATH shows it".
std::string how_to_open(const std::string& path);

}  // namespace jx
