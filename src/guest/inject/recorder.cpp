#include "guest/inject/recorder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/model/injection.hpp"

namespace jx::inject {
namespace {

std::string in_folder(const std::string& name) {
  const char* folder = std::getenv(injection::kFolderVariable);
  return folder != nullptr ? folder + ("/" + name) : "";
}

/// Opens the file each time: a program may close every descriptor that it did not open itself.
bool append_to(const std::string& path, const std::string& bytes) {
  const int saved_errno = errno;
  const int fd = ::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
  std::size_t written = 0;
  while (fd >= 0 && written < bytes.size()) {
    const ssize_t count = ::write(fd, bytes.data() + written, bytes.size() - written);
    if (count < 0 && errno != EINTR) break;
    if (count > 0) written += static_cast<std::size_t>(count);
  }
  if (fd >= 0) ::close(fd);
  errno = saved_errno;
  return written == bytes.size();
}

}  // namespace

void write_status_file(const char* name, const std::string& text) {
  append_to(in_folder(name), text);
}

void note_bypass(const std::string& why) {
  write_status_file(injection::kBypassed, why + "\n");
}

Recorder::Recorder() : path_(in_folder(std::string(injection::kRecordsPrefix) + "XXXXXX")) {
  const int fd = ::mkstemp(path_.data());
  if (fd >= 0) ::close(fd);
}

std::uint32_t Recorder::name_number(const char* name) {
  const std::lock_guard<std::mutex> lock(mutex_);
  return intern(name);
}

void Recorder::flush() {
  const std::lock_guard<std::mutex> lock(mutex_);
  write_buffer();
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
  // After a failed write the file ends in half a record, so nothing more may follow. It then lacks
  // its last note, and is reported as incomplete.
  if (!buffer_.empty() && !append_to(path_, buffer_)) {
    write_status_file(injection::kWriteFailed);
    path_.clear();
  }
  buffer_.clear();
}

JX_APART Recorder& recorder() {
  static auto* const instance = new Recorder;
  return *instance;
}

}  // namespace jx::inject
