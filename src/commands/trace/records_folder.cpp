#include "commands/trace/records_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cmath>

#include "base/os/clock.hpp"
#include "base/text.hpp"
#include "core/model/injection.hpp"

namespace jx {

std::string RecordsFolder::first_line(const char* name) const {
  return split(read_system_file(path_of(name)).value_or(""), '\n').front();
}

bool RecordsFolder::has_problem() const {
  return has(injection::kNoCupti) || has(injection::kCuptiRefused) || has(injection::kWriteFailed);
}

bool RecordsFolder::read_some() {
  constexpr double kLongestUs = 80e3;
  try {
    read_until(now_us() + kLongestUs);
  } catch (...) {
    failure_ = std::current_exception();
  }
  return !failure_;
}

void RecordsFolder::read_rest() {
  naming("what the program recorded", [&] {
    if (failure_) std::rethrow_exception(failure_);
    read_until(HUGE_VAL);
  });
}

void RecordsFolder::read_until(double deadline_us) {
  // Sizes are taken once, so that a process that outlives the program cannot keep us here.
  for (const std::string& name : list_directory(path())) {
    struct stat status {};
    if (starts_with(name, injection::kRecordsPrefix) && ::stat(path_of(name).c_str(), &status) == 0)
      files_[name].known_bytes = status.st_size;
  }
  for (bool has_more = true; std::exchange(has_more, false) && now_us() < deadline_us;) {
    for (auto& named : files_) {
      if (named.second.read_bytes >= named.second.known_bytes) continue;
      read_piece(named.first, named.second);
      has_more = true;
    }
  }
}

void RecordsFolder::read_piece(const std::string& name, File& file) {
  constexpr off_t kPieceBytes = 1 << 20;
  std::string piece(
      static_cast<std::size_t>(std::min(kPieceBytes, file.known_bytes - file.read_bytes)), '\0');
  const Descriptor opened(::open(path_of(name).c_str(), O_RDWR | O_CLOEXEC));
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
