#include "commands/trace/records_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <random>

#include "base/format.hpp"
#include "base/os/interrupt.hpp"
#include "base/text.hpp"
#include "commands/trace/analysis_progress.hpp"
#include "core/model/injection.hpp"

namespace jx {
namespace {

constexpr double kLongestReadUs = 80e3;

/// The program may go on as another user, so any user may write in this folder. Only a process that
/// has our variables can name it, since the name is random and its parent cannot be listed.
std::string make_unlisted_folder(const std::string& parent) {
  std::random_device random;
  std::string path = strf("{}/{:08x}{:08x}{:08x}", parent, random(), random(), random());
  make_folder(path, 0700, [](const std::string& made) { ::chmod(made.c_str(), S_ISVTX | 0733); });
  ::chmod(parent.c_str(), 0711);
  return path;
}

}  // namespace

RecordsFolder::RecordsFolder(const TraceConfig& config, LiveRecording& recording)
    : path_(make_unlisted_folder(folder_.path())),
      sites_(config.own_code, !config.is_private),
      recording_(recording) {
  sites_.frame_end = config.frame_end.value_or("");
}

std::string RecordsFolder::first_line(const char* name) const {
  return split(read_system_file(path_of(name)).value_or(""), '\n').front();
}

bool RecordsFolder::has_problem() const {
  return has(injection::kNoCupti) || has(injection::kCuptiRefused);
}

bool RecordsFolder::has_ended(const std::string& file) const {
  const auto found = files_.find(file);
  return found != files_.end() && found->second.process &&
         recording_.reader.runs.back().processes.at(*found->second.process).ended;
}

std::string RecordsFolder::file_of(const RecordedProcess& process) const {
  for (const auto& named : files_) {
    const auto& number = named.second.process;
    if (number && &recording_.reader.runs.back().processes.at(*number) == &process)
      return named.first;
  }
  return "";
}

void RecordsFolder::read_some() {
  if (failure_) return;
  try {
    find_new_records();
    read_until(now_us() + kLongestReadUs);
  } catch (...) {
    failure_ = std::current_exception();
  }
}

bool RecordsFolder::read_rest() {
  return naming("what the program recorded", [&] {
    if (failure_) std::rethrow_exception(failure_);
    // Sizes are taken once, so that a process that outlives the program cannot keep us here.
    find_new_records();
    const double all_bytes = unread_bytes();
    const int earlier_sigints = sigint_count();
    for (AnalysisProgress progress; unread_bytes() > 0;) {
      if (progress.has_lasted() && sigint_count() > earlier_sigints) return false;
      progress.show(1 - unread_bytes() / all_bytes);
      read_until(now_us() + kLongestReadUs);
    }
    return true;
  });
}

void RecordsFolder::find_new_records() {
  for (const std::string& name : list_directory(path())) {
    struct stat status {};
    if (starts_with(name, injection::kRecordsPrefix) &&
        ::lstat(path_of(name).c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      files_[name].known_bytes = status.st_size;
    }
  }
}

double RecordsFolder::unread_bytes() const {
  off_t bytes = 0;
  for (const auto& named : files_)
    bytes += std::max<off_t>(0, named.second.known_bytes - named.second.read_bytes);
  return static_cast<double>(bytes);
}

void RecordsFolder::read_until(double deadline_us) {
  for (bool has_more = true; std::exchange(has_more, false) && now_us() < deadline_us;) {
    for (auto& named : files_) {
      if (named.second.read_bytes >= named.second.known_bytes) continue;
      read_piece(named.first, named.second);
      has_more = true;
    }
  }
  recording_.sync_if_due();
}

void RecordsFolder::read_piece(const std::string& name, File& file) {
  constexpr off_t kPieceBytes = 1 << 20;
  std::string piece(
      static_cast<std::size_t>(std::min(kPieceBytes, file.known_bytes - file.read_bytes)), '\0');
  const Descriptor opened(::open(path_of(name).c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
  const auto size = static_cast<off_t>(piece.size());
  if (::pread(opened.get(), piece.data(), piece.size(), file.read_bytes) != size)
    throw InputError("cannot read it: " + last_error());
  const off_t from = file.read_bytes / kPieceBytes * kPieceBytes;
  file.read_bytes += size;
  // A file system that has no holes keeps the file whole.
  ::fallocate(opened.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, from,
              file.read_bytes - from);
  if (file.process) recording_.add(Tag::Note, Note{NoteKind::Resumed, *file.process});
  file.records.add(piece, [&](const RawRecord& record) {
    if (!file.process) file.process = recording_.reader.runs.back().processes.size();
    if (record.tag() != Tag::Site) return recording_.add(record);
    recording_.add(Tag::Site, sites_.resolve(record.as<Site>()));
  });
}

}  // namespace jx
