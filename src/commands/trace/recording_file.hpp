#pragma once

#include <memory>

#include "base/os/files.hpp"
#include "commands/trace/recording_reader.hpp"

struct gzFile_s;

namespace jx {

// A recording is a line that names it, a byte for its version, and then its records. From version 2
// on, the records are compressed with gzip.

constexpr std::string_view kRecordingMagic = "jetson-xfer recording\n";

bool is_recording(std::string_view head);

/// Gives the reader a recording of any version, as far as it is whole. `head` is the first bytes,
/// up to the version, and `fd` has the rest. Throws InputError for a damaged or a newer one.
void read_recording(std::string_view head, int fd, RecordingReader& reader);

/// The records of a run that is going on. They go to a reader, and also to a file if one is named.
class LiveRecording {
 public:
  explicit LiveRecording(const std::optional<std::string>& path);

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

  RecordingReader reader;

 private:
  template <class Write>
  void while_saving(Write write);

  std::optional<OutputFile> file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> compressed_;
  std::optional<Error> unsaved_;
};

}  // namespace jx
