#include "commands/trace/recording_writer.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <zlib.h>

#include <algorithm>
#include <tuple>

#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/os/terminal.hpp"
#include "base/units.hpp"

namespace jx {
namespace {

void say_not_kept(const Error& error) {
  say(
      strf("{}. The run goes on, but would be lost if jetson-xfer were killed. XDG_STATE_HOME "
           "names another place for its copy",
           error.what()));
}

}  // namespace

/// zlib would try the write again as it closes, and leave a gap in the stream if that got through.
/// So the file is cut back to where it failed.
template <class Write>
void RecordingWriter::while_writing(Write write) {
  try {
    write();
  } catch (const Error& error) {
    if (path_) failure_ = error;
    if (!path_) say_not_kept(error);
    if (!compressed_) return;
    const off_t whole = ::lseek(descriptor(), 0, SEEK_CUR);
    compressed_.reset();
    std::ignore = ::ftruncate(descriptor(), whole);
  }
}

RecordingWriter::RecordingWriter(std::optional<std::string> path, std::string_view head,
                                 bool outlives_us)
    : path_(std::move(path)), compressed_(nullptr, ::gzclose) {
  if (path_) while_writing([&] { asked_.emplace(*path_, kUnfinishedPrefix); });
  try {
    const bool has_draft = asked_ && !asked_->draft().empty();
    if (outlives_us && (has_draft || !path_)) kept_.emplace(has_draft ? &*asked_ : nullptr);
  } catch (const Error& error) {
    say_not_kept(error);
  }
  if (!asked_ && !kept_) return;
  while_writing([&] {
    require(write_all(descriptor(), head));
    compressed_.reset(::gzdopen(::fcntl(descriptor(), F_DUPFD_CLOEXEC, 0), "wb1"));
  });
}

void RecordingWriter::require(bool done) const {
  if (asked_) return asked_->require(done);
  if (!done)
    throw Error(Exit::RunFailed, strf("cannot write '{}': {}", kept_->path(), last_error()));
}

void RecordingWriter::write(std::string_view bytes) {
  if (!compressed_) return;
  while_writing([&] {
    require(::gzwrite(compressed_.get(), bytes.data(), static_cast<unsigned>(bytes.size())) > 0);
  });
}

/// Nobody asked for the copy in the state folder, so it must not take the program's room.
void RecordingWriter::leave_room_on_disk() const {
  struct statvfs disk {};
  if (asked_ || ::fstatvfs(descriptor(), &disk) != 0) return;
  const auto spare = std::min<std::uint64_t>(256 * kMiB, disk.f_blocks * disk.f_frsize / 20);
  if (disk.f_bavail * disk.f_frsize >= spare) return;
  throw Error(Exit::RunFailed, strf("the disk of '{}' is nearly full", kept_->path()));
}

void RecordingWriter::sync_if_due() {
  constexpr double kFlushPeriodUs = 500e3;
  constexpr unsigned kFlushesToSync = 4;
  if (!compressed_ || now_us() < flush_at_us_) return;
  flush_at_us_ = now_us() + kFlushPeriodUs;
  while_writing([&] {
    require(::gzflush(compressed_.get(), Z_SYNC_FLUSH) == Z_OK);
    // A pipe or a device has nothing to sync.
    if (++flushes_ % kFlushesToSync == 0)
      require(::fdatasync(descriptor()) == 0 || errno == EINVAL);
    leave_room_on_disk();
  });
}

std::optional<Error> RecordingWriter::finish() {
  if (compressed_) {
    while_writing([&] {
      require(::gzclose(compressed_.release()) == Z_OK);
      if (asked_) asked_->commit();
      is_saved_ = asked_.has_value();
    });
  }
  if (!failure_) return std::nullopt;
  return Error(failure_->exit(), failure_->what() + save_first_part());
}

/// A part of a recording never replaces a file that is there.
std::string RecordingWriter::save_first_part() {
  if (!asked_ || asked_->draft().empty()) return "";
  std::string saved = *path_;
  if (!path_exists(saved)) while_writing([&] { asked_->commit(); });
  if (!asked_->draft().empty()) {
    saved = asked_->keep_draft();
    if (kept_) kept_->keep();
  }
  return ". The recording ends there, and " + how_to_open(saved);
}

void RecordingWriter::keep() {
  const std::string path = asked_ ? asked_->keep_draft() : kept_ ? kept_->path() : "";
  if (path.empty()) return;
  if (kept_) kept_->keep();
  if (compressed_) ::gzflush(compressed_.get(), Z_SYNC_FLUSH);
  ::fdatasync(descriptor());
  say("the recording is kept: " + how_to_open(path));
}

}  // namespace jx
