#pragma once

#include <memory>

#include "base/error.hpp"
#include "commands/trace/kept_recordings.hpp"

struct gzFile_s;

namespace jx {

/// Compresses a run's records into the file that was asked for, or else into the state folder. A
/// failure to write ends the file there, and never the run.
class RecordingWriter {
 public:
  /// `head` goes before the records. With `outlives_us`, the next run finds an unfinished file.
  RecordingWriter(std::optional<std::string> path, std::string_view head, bool outlives_us);

  void write(std::string_view bytes);

  /// Hands what has been written to the kernel twice a second, and to the disk every two seconds.
  void sync_if_due();

  /// Returns what kept the file that was asked for from being whole.
  std::optional<Error> finish();

  /// Whether the file that was asked for has all of the run.
  bool is_saved() const { return is_saved_; }

  /// Leaves what is still unsaved where the next run finds it, and says where that is.
  void keep();

 private:
  template <class Write>
  void while_writing(Write write);
  void require(bool done) const;
  void leave_room_on_disk() const;
  int descriptor() const { return asked_ ? asked_->descriptor() : kept_->descriptor(); }
  std::string save_first_part();

  std::optional<std::string> path_;
  std::optional<OutputFile> asked_;
  std::optional<KeptRecording> kept_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> compressed_;
  std::optional<Error> failure_;
  bool is_saved_ = false;
  double flush_at_us_ = 0;
  unsigned flushes_ = 0;
};

}  // namespace jx
