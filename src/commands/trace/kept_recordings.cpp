#include "commands/trace/kept_recordings.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/os/held_path.hpp"
#include "base/os/program.hpp"
#include "base/os/state_folder.hpp"
#include "base/os/terminal.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostKept = 5;

std::string place_numbered(const std::string& folder, unsigned long long number) {
  return strf("{}/run-{}.jxr", folder, number);
}

/// Latest first.
std::map<unsigned long long, std::string, std::greater<>> places_in(const std::string& folder) {
  std::map<unsigned long long, std::string, std::greater<>> places;
  for (const std::string& name : list_directory(folder)) {
    const auto number = std::strtoull(name.c_str() + name.find('-') + 1, nullptr, 10);
    const std::string path = place_numbered(folder, number);
    if (file_name(path) == name) places[number] = path;
  }
  return places;
}

void sync_folder_of(const std::string& path) {
  ::fsync(Descriptor(::open(folder_of(path).c_str(), O_RDONLY | O_CLOEXEC)).get());
}

/// A link that the user made, to a file of their own, is never followed.
void remove_place(const std::string& path) {
  const auto draft = link_target(path);
  if (draft && starts_with(file_name(*draft), kUnfinishedPrefix)) ::unlink(draft->c_str());
  ::unlink(path.c_str());
}

bool is_empty_file(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && status.st_size == 0;
}

/// The files that finished runs have left, latest first, once the rest have been removed.
std::vector<std::string> tidy_places(const std::string& folder) {
  std::vector<std::string> kept;
  for (const auto& place : places_in(folder)) {
    const std::string& path = place.second;
    if (link_target(path) && !path_exists(path) && errno == ENOENT) ::unlink(path.c_str());
    if_abandoned(path, [&] {
      if (kept.size() == kMostKept || is_empty_file(path)) return remove_place(path);
      kept.push_back(link_target(path).value_or(path));
    });
  }
  return kept;
}

}  // namespace

KeptRecording::KeptRecording(const OutputFile* draft) {
  const std::string folder = state_folder();
  const auto places = places_in(folder);
  auto number = places.empty() ? 0 : places.begin()->first;
  do {
    path_ = place_numbered(folder, ++number);
  } while (!make(draft));
  give_to_folders_owner(path_);
  sync_folder_of(path_);
  if (draft != nullptr) sync_folder_of(draft->draft());
}

/// Returns false if another run got in the way.
bool KeptRecording::make(const OutputFile* draft) {
  if (draft != nullptr) {
    hold_path(draft->descriptor(), draft->draft());
    if (::symlink(draft->draft().c_str(), path_.c_str()) == 0) return true;
  } else {
    file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (file_) return hold_path(file_.get(), path_);
  }
  if (errno == EEXIST) return false;
  throw Error(Exit::RunFailed, strf("cannot write '{}': {}", path_, last_error()));
}

KeptRecording::~KeptRecording() {
  if (!is_kept_) ::unlink(path_.c_str());
}

void tell_of_kept_recordings() {
  std::vector<std::string> kept;
  try {
    kept = tidy_places(state_folder());
  } catch (const Error&) {
    return;  // The run's own KeptRecording meets the same fault, and says so.
  }
  if (kept.empty()) return;
  say(strf("an earlier run gave no report, and its recording was kept: {}. Delete it when done{}",
           how_to_open(kept.front()),
           kept.size() > 1 ? strf("; {} has {} more", state_folder(), kept.size() - 1) : ""));
}

std::string how_to_open(const std::string& path) {
  return strf("jetson-xfer report {} shows it", shell_word(path));
}

}  // namespace jx
