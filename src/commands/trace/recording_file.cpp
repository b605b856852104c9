#include "commands/trace/recording_file.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/trace/version_1.hpp"

namespace jx {
namespace {

constexpr char kVersion = 2;
constexpr std::size_t kPieceBytes = 1U << 16U;

/// Is told of the share that has been read, and throws ReadingStopped to end the reading.
using Checkpoint = std::function<void(double share_done)>;
struct ReadingStopped {};

/// A file or a pipe, in pieces.
class PieceReader {
 public:
  PieceReader(int fd, Checkpoint checkpoint) : fd_(fd), checkpoint_(std::move(checkpoint)) {
    struct stat status {};
    if (::fstat(fd, &status) == 0) size_ = static_cast<double>(status.st_size);
  }

  /// An empty piece is the end.
  std::string next() {
    for (pollfd input{fd_, POLLIN, 0}; ::poll(&input, 1, 100) <= 0;) check_in();
    std::string piece(kPieceBytes, '\0');
    const ssize_t count = ::read(fd_, piece.data(), piece.size());
    if (count < 0) throw InputError("cannot read it: " + last_error());
    piece.resize(static_cast<std::size_t>(count));
    read_ += static_cast<double>(count);
    return piece;
  }

  void check_in() const { checkpoint_(size_ > 0 ? read_ / size_ : 0); }

 private:
  int fd_;
  Checkpoint checkpoint_;
  double size_ = 0;
  double read_ = 0;
};

class Inflater {
 public:
  explicit Inflater(std::function<void(std::string_view)> take) : take_(std::move(take)) {
    constexpr int kGzipOnly = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { ::inflateEnd(&stream_); }

  /// Whatever follows the stream's end is ignored.
  void add(std::string piece) {
    stream_.next_in = reinterpret_cast<Bytef*>(piece.data());
    stream_.avail_in = static_cast<uInt>(piece.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(out_.data());
      stream_.avail_out = static_cast<uInt>(out_.size());
      const int answer = ::inflate(&stream_, Z_NO_FLUSH);
      require_sound(answer == Z_OK || answer == Z_STREAM_END || answer == Z_BUF_ERROR,
                    "it does not decompress");
      take_({out_.data(), out_.size() - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

 private:
  std::function<void(std::string_view)> take_;
  z_stream stream_{};
  std::string out_ = std::string(kPieceBytes, '\0');
};

/// After a loss of power a file may end in zeros, where its size reached the disk and its bytes did
/// not. So zeros are held back until something follows them, or the end shows them to be few.
void read_compressed(PieceReader& file, RecordingReader& reader) {
  constexpr std::size_t kGzipTrailerBytes = 8;
  RecordSplitter records;
  Inflater inflater([&](std::string_view bytes) {
    records.add(bytes, [&](const RawRecord& record) { reader.take(record); });
    file.check_in();
  });
  std::size_t zeros = 0;
  const auto add_zeros = [&] {
    for (std::size_t count = 0; (count = std::min(zeros, kPieceBytes)) > 0; zeros -= count)
      inflater.add(std::string(count, '\0'));
  };
  for (std::string piece; !(piece = file.next()).empty();) {
    const std::size_t used = piece.find_last_not_of('\0') + 1;
    if (used > 0) add_zeros();
    inflater.add(piece.substr(0, used));
    zeros += piece.size() - used;
  }
  if (zeros <= kGzipTrailerBytes) add_zeros();
}

void read_uncompressed(PieceReader& file, RecordingReader& reader, const Checkpoint& checkpoint) {
  std::string records;
  for (std::string piece; !(piece = file.next()).empty();) records += piece;
  std::size_t taken = 0;
  read_version_1(records, reader, [&](std::size_t bytes) {
    const bool is_due = taken % kPieceBytes + bytes >= kPieceBytes;
    taken += bytes;
    if (is_due) checkpoint(static_cast<double>(taken) / static_cast<double>(records.size()));
  });
}

}  // namespace

bool is_recording(std::string_view head) {
  return starts_with(head, kRecordingMagic.substr(0, kRecordingMagic.size() - 1));
}

void read_recording(std::string_view head, int fd, RecordingReader& reader,
                    const std::function<bool(double share_done)>& should_go_on) {
  require_sound(starts_with(head, kRecordingMagic) || head.size() < kRecordingMagic.size(),
                "its line ends have been changed, so it was copied as text");
  const char version = head.size() > kRecordingMagic.size() ? head.back() : kVersion;
  if (version != 1 && version != kVersion) {
    throw InputError(
        strf("it is a recording of version {}, and this jetson-xfer reads 1 to {}; update it",
             static_cast<unsigned char>(version) + 0, kVersion + 0));
  }
  const Checkpoint checkpoint = [&](double share_done) {
    if (!should_go_on(share_done)) throw ReadingStopped{};
  };
  try {
    PieceReader file(fd, checkpoint);
    version == 1 ? read_uncompressed(file, reader, checkpoint) : read_compressed(file, reader);
  } catch (const ReadingStopped&) {
    if (reader.runs.empty()) throw Error(Exit::NoVerdict, "interrupted");
    if (!reader.is_whole) reader.runs.back().has_unread_records = true;
  }
  if (!reader.trace_setup && !reader.check_setup)
    throw InputError("the recording is truncated before its first record");
  reader.end_run();
}

LiveRecording::LiveRecording(const std::optional<std::string>& path, bool outlives_us)
    : writer_(path, std::string(kRecordingMagic) + kVersion, outlives_us),
      needs_keeping_(outlives_us) {}

LiveRecording::~LiveRecording() {
  const auto has_work = [](const RecordedRun& run) {
    return std::any_of(run.processes.begin(), run.processes.end(), [](const RecordedProcess& one) {
      return one.calls > 0 || one.was_checked();
    });
  };
  if (needs_keeping_ && std::any_of(reader.runs.begin(), reader.runs.end(), has_work))
    writer_.keep();
}

void LiveRecording::add(const RawRecord& record) {
  reader.take(record);
  writer_.write(record.bytes());
}

std::optional<Error> LiveRecording::finish() {
  add(Tag::Finish, Text{});
  return writer_.finish();
}

}  // namespace jx
