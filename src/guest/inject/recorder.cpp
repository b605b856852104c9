#include "guest/inject/recorder.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/model/injection.hpp"

namespace jx::inject {
namespace {

/// The process may go on as another user. Nobody else knows the folder's name.
constexpr mode_t kForAnyUser = 0666;

/// Takes what it has written off the front of `bytes`, and returns errno if that is not all. It
/// opens the file each time: a program may close every descriptor that it did not open itself.
int append_to(const std::string& path, int flags, const KeptDescriptor& kept, std::string& bytes) {
  const int saved_errno = errno;
  const int opened =
      ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | flags, 0644);
  const int open_error = errno;
  const int fd = opened >= 0 ? opened : kept.get();
  int error = fd < 0 ? open_error : 0;
  while (error == 0 && !bytes.empty()) {
    const ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) error = errno;
    if (count > 0) bytes.erase(0, static_cast<std::size_t>(count));
  }
  if (opened >= 0) ::close(opened);
  errno = saved_errno;
  return error;
}

/// A write past `ulimit -f` would end the program with SIGXFSZ.
bool may_grow_to(std::uint64_t bytes) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

}  // namespace

void KeptDescriptor::keep(int descriptor) {
  // A program that has closed its standard streams must not find our file under their numbers.
  descriptor_ = ::fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  ::fstat(descriptor_, &file_);
  ::close(descriptor);
}

int KeptDescriptor::get() const {
  struct stat now {};
  const bool is_ours =
      ::fstat(descriptor_, &now) == 0 && now.st_dev == file_.st_dev && now.st_ino == file_.st_ino;
  return is_ours ? descriptor_ : -1;
}

void write_status_file(const char* name, const std::string& text) {
  std::string unwritten = text;
  append_to(in_tools_folder(name), O_CREAT, {}, unwritten);
}

void note_bypass(const std::string& why) {
  write_status_file(injection::kBypassed, why + "\n");
}

Recorder::Recorder() : path_(in_tools_folder(std::string(injection::kRecordsPrefix) + "XXXXXX")) {
  const int fd = ::mkostemp(path_.data(), O_APPEND | O_CLOEXEC);
  has_given_up_ = fd < 0;
  const int error = has_given_up_ ? errno : 0;
  if (!link_.enter(path_.substr(path_.rfind('/') + 1)))
    note_bypass("More processes used CUDA at once than we can follow.");
  link_.set_write_error(error);
  if (has_given_up_) return;
  ::fchmod(fd, kForAnyUser);
  kept_.keep(fd);
}

std::uint32_t Recorder::name_number(const char* name) {
  const std::lock_guard<std::mutex> lock(mutex_);
  return intern(name);
}

void Recorder::flush() {
  const std::lock_guard<std::mutex> lock(mutex_);
  write_buffer();
  if (!link_.is_tool_watching()) has_given_up_ = true;
}

std::uint32_t Recorder::intern(const char* name) {
  if (name == nullptr) return 0;
  // A kernel's name keeps its address, unless its module is unloaded and another takes the place.
  const auto seen = names_by_address_.find(name);
  if (seen != names_by_address_.end() && std::strcmp(seen->second.text->c_str(), name) == 0) {
    return seen->second.number;
  }
  auto known = names_.find(name);
  if (known == names_.end()) {
    if (names_.size() >= kMostNamesOrSites) return 0;
    known = names_.emplace(name, names_.size() + 1).first;
    append(Tag::Name, Text{name});
  }
  if (names_by_address_.size() >= kMostNamesOrSites) names_by_address_.clear();
  names_by_address_[name] = {&known->first, known->second};
  return known->second;
}

void Recorder::write_buffer() {
  // A disk may have room again in a moment, as the tool frees what it has read, so the rest is kept
  // for the next try. Once any is dropped the file ends in half a record, and no more may follow.
  constexpr std::size_t kMostUnwritten = 8U << 20U;
  if (!has_given_up_ && !buffer_.empty()) {
    const std::uint64_t whole = written_ + buffer_.size();
    link_.set_write_error(may_grow_to(whole) ? append_to(path_, 0, kept_, buffer_) : EFBIG);
    written_ = whole - buffer_.size();
    has_given_up_ = buffer_.size() > kMostUnwritten;
  }
  if (has_given_up_) buffer_.clear();
}

JX_APART Recorder& recorder() {
  static auto* const instance = new Recorder;
  return *instance;
}

}  // namespace jx::inject
