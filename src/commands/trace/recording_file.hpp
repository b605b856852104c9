#pragma once

#include <functional>

#include "commands/trace/recording_reader.hpp"
#include "commands/trace/recording_writer.hpp"

namespace jx {

// A recording is a line that names it, a byte for its version, and then its records. From version 2
// on, the records are compressed with gzip.

constexpr std::string_view kRecordingMagic = "jetson-xfer recording\n";

bool is_recording(std::string_view head);

/// Gives the reader a recording of any version, as far as it is whole. `head` is the first bytes,
/// up to the version, and `fd` has the rest. Throws InputError for a damaged or a newer one.
/// It asks `should_go_on` many times a second, and after a no the reader has what was read.
void read_recording(
    std::string_view head, int fd, RecordingReader& reader,
    const std::function<bool(double share_done)>& should_go_on = [](double) { return true; });

/// The records of a run that is going on. They go to a reader, and also to a file if one is named.
class LiveRecording {
 public:
  /// With `outlives_us` they always go to a file, which is kept unless `release` is called.
  explicit LiveRecording(const std::optional<std::string>& path, bool outlives_us = false);
  LiveRecording(const LiveRecording&) = delete;
  LiveRecording& operator=(const LiveRecording&) = delete;
  ~LiveRecording();

  template <class Fields>
  void add(Tag tag, const Fields& fields) {
    const std::string bytes = encode_record(tag, fields);
    std::string_view rest = bytes;
    add(RawRecord::take(rest).value());
  }

  void add(const RawRecord& record);

  /// Marks the recording whole and saves it. A failure to save must not cost the report too, so it
  /// is returned and not thrown.
  std::optional<Error> finish();

  void sync_if_due() { writer_.sync_if_due(); }

  /// Whether the file that was named has all of the run.
  bool is_saved() const { return writer_.is_saved(); }

  /// Says that the user has the report, so that no copy of ours is needed.
  void release() { needs_keeping_ = false; }

  RecordingReader reader;

 private:
  RecordingWriter writer_;
  bool needs_keeping_;
};

}  // namespace jx
