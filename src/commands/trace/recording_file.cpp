#include "commands/trace/recording_file.hpp"

#include <fcntl.h>
#include <zlib.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/trace/version_1.hpp"

namespace jx {
namespace {

constexpr char kVersion = 2;

void read_compressed(int fd, RecordingReader& reader) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(::gzdopen(::dup(fd), "rb"), ::gzclose);
  RecordSplitter records;
  std::string piece(std::size_t{1} << 16U, '\0');
  int count = 0;
  while ((count = ::gzread(file.get(), piece.data(), static_cast<unsigned>(piece.size()))) > 0) {
    records.add({piece.data(), static_cast<std::size_t>(count)},
                [&](const RawRecord& record) { reader.take(record); });
  }
  int error = Z_OK;
  ::gzerror(file.get(), &error);
  if (error == Z_ERRNO) throw InputError("cannot read it: " + last_error());
  require_sound(count == 0, "it does not decompress");
}

}  // namespace

bool is_recording(std::string_view head) {
  return starts_with(head, kRecordingMagic.substr(0, kRecordingMagic.size() - 1));
}

void read_recording(std::string_view head, int fd, RecordingReader& reader) {
  require_sound(starts_with(head, kRecordingMagic) || head.size() < kRecordingMagic.size(),
                "its line ends have been changed, so it was copied as text");
  const char version = head.size() > kRecordingMagic.size() ? head.back() : kVersion;
  if (version == 1) {
    read_version_1(read_all(fd, SIZE_MAX), reader);
  } else if (version == kVersion) {
    read_compressed(fd, reader);
  } else {
    throw InputError(
        strf("it is a recording of version {}, and this jetson-xfer reads 1 to {}; update it",
             static_cast<unsigned char>(version) + 0, kVersion + 0));
  }
  if (!reader.trace_setup && !reader.check_setup)
    throw InputError("the recording is truncated before its first record");
  reader.end_run();
}

template <class Write>
void LiveRecording::while_saving(Write write) {
  try {
    write();
  } catch (const Error& error) {
    unsaved_ = error;
    compressed_.reset();
    file_.reset();
  }
}

LiveRecording::LiveRecording(const std::optional<std::string>& path)
    : compressed_(nullptr, ::gzclose) {
  if (!path) return;
  while_saving([&] {
    file_.emplace(*path).write(std::string(kRecordingMagic) + kVersion);
    compressed_.reset(::gzdopen(::fcntl(file_->descriptor(), F_DUPFD_CLOEXEC, 0), "wb1"));
  });
}

void LiveRecording::add(const RawRecord& record) {
  reader.take(record);
  if (!file_) return;
  while_saving([&] {
    const std::string_view bytes = record.bytes();
    file_->require(::gzwrite(compressed_.get(), bytes.data(), static_cast<unsigned>(bytes.size())) >
                   0);
  });
}

std::optional<Error> LiveRecording::finish() {
  add(Tag::Finish, Text{});
  if (!file_) return unsaved_;
  while_saving([&] {
    file_->require(::gzclose(compressed_.release()) == Z_OK);
    file_->commit();
  });
  return unsaved_;
}

}  // namespace jx
