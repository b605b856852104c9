#include "base/os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <experimental/filesystem>
#include <memory>
#include <tuple>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/os/descriptor.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace jx {
namespace {

namespace fs = std::experimental::filesystem;

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

std::optional<std::string> real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(::realpath(path.c_str(), nullptr),
                                                         &std::free);
  if (!real) return std::nullopt;
  return real.get();
}

/// Absolute and through any links, for a file that need not exist yet.
std::string resolved(const std::string& path) {
  if (const auto real = real_path(path)) return *real;
  const auto folder = real_path(folder_of(path));
  return folder ? *folder + "/" + file_name(path) : path;
}

mode_t mode_for(const std::string& target) {
  if (const auto status = status_of(target)) return status->st_mode & 0777U;
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return 0666U & ~mask;
}

/// Under sudo, a new file belongs to the user who called it, and a replaced one keeps its owner.
void chown_for_sudo_user(const std::string& path, const std::optional<struct stat>& replaced) {
  const char* user = std::getenv("SUDO_UID");
  const char* group = std::getenv("SUDO_GID");
  if (::geteuid() != 0 || (!replaced && (user == nullptr || group == nullptr))) return;
  const auto id = [](const char* text) { return static_cast<unsigned>(std::atoll(text)); };
  // Not every file system has owners.
  std::ignore = ::lchown(path.c_str(), replaced ? replaced->st_uid : id(user),
                         replaced ? replaced->st_gid : id(group));
}

/// /dev/stdout may lead to a regular file that the shell has open, which must not be replaced.
bool is_written_in_place(const std::string& path) {
  return path_exists(path) && (!is_regular_file(path) || starts_with(path, "/dev/std") ||
                               starts_with(path, "/dev/fd/") || starts_with(path, "/proc/"));
}

}  // namespace

std::string read_input(const std::string& path, std::size_t limit) {
  if (path == "-") return read_all(STDIN_FILENO, limit);
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw InputError("cannot open it: " + last_error());
  return read_all(file.get(), limit);
}

std::optional<std::string> read_system_file(const std::string& path) {
  try {
    return read_input(path, kMiB);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(path, error); !error && entry != end(entry);
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string file_name(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

bool path_exists(const std::string& path) {
  return status_of(path).has_value();
}

bool is_regular_file(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISREG(status->st_mode);
}

std::optional<std::string> link_target(const std::string& path) {
  std::error_code error;
  const fs::path target = fs::read_symlink(path, error);
  return error ? std::nullopt : std::make_optional(target.string());
}

bool same_file(const std::string& a, const std::string& b) {
  return resolved(a) == resolved(b);
}

void make_folder(const std::string& path) {
  make_folder(path, 0777, [](const std::string& made) { chown_for_sudo_user(made, std::nullopt); });
}

void make_folder(const std::string& path, mode_t mode, void (*set_owner)(const std::string&)) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string part = path.substr(0, end);
    if (path_exists(part)) continue;
    if (::mkdir(part.c_str(), mode) != 0 && errno != EEXIST) {
      throw InputError(strf("cannot make the folder '{}': {}", part, last_error()));
    }
    set_owner(part);
  }
}

void probe_output(const std::string& path) {
  if (path == "-") return;
  const auto refuse = [&](const std::string& cause) {
    throw InputError(strf("cannot write '{}': {}", path, cause));
  };
  if (path.empty()) refuse("the path is empty");
  if (const auto status = status_of(path)) {
    if (S_ISDIR(status->st_mode)) refuse("it is a directory");
    if (::access(path.c_str(), W_OK) != 0) refuse(last_error());
  } else if (errno != ENOENT) {
    refuse(last_error());
  }
  if (is_written_in_place(path)) return;
  try {
    OutputFile(path).write("\n");
  } catch (const Error& error) {
    throw InputError(error.what());
  }
}

OutputFile::OutputFile(std::string path, const char* draft_prefix) : path_(std::move(path)) {
  if (path_ == "-") {
    file_ = Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (is_written_in_place(path_)) {
    file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  } else {
    draft_ = folder_of(resolved(path_)) + draft_prefix + "XXXXXX";
    file_ = Descriptor(::mkostemp(draft_.data(), O_CLOEXEC));
    if (file_) chown_for_sudo_user(draft_, std::nullopt);
  }
  require(static_cast<bool>(file_));
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) const {
  require(write_all(file_.get(), bytes));
}

void OutputFile::commit() {
  if (draft_.empty()) return;
  const std::string target = resolved(path_);
  require(::fsync(file_.get()) == 0);
  ::fchmod(file_.get(), mode_for(target));  // A FAT memory card refuses this, and has no modes.
  chown_for_sudo_user(draft_, status_of(target));
  require(::rename(draft_.c_str(), target.c_str()) == 0);
  draft_.clear();
}

std::string OutputFile::keep_draft() {
  ::fsync(file_.get());
  return std::exchange(draft_, {});
}

void OutputFile::require(bool done) const {
  if (done) return;
  const bool is_closed = path_ == "-" && (errno == EPIPE || errno == EIO || errno == ECONNRESET);
  const std::string message = strf(
      "cannot write {}: {}", path_ == "-" ? "to standard output" : "'" + path_ + "'", last_error());
  if (is_closed) throw OutputClosed(Exit::RunFailed, message);
  throw Error(Exit::RunFailed, message);
}

void write_output(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

std::string anonymous_path(const std::string& path) {
  const std::string full = resolved(path);
  const auto below = [&](const char* folder) -> std::optional<std::string> {
    const auto real = folder != nullptr ? real_path(folder) : std::nullopt;
    if (!real || !starts_with(full, *real + "/")) return std::nullopt;
    return full.substr(real->size() + 1);
  };
  const auto from_here = below(".");
  const auto from_home = below(std::getenv("HOME"));
  if (from_home && (!from_here || from_home->size() < from_here->size())) return "~/" + *from_home;
  // These folders' children are named after users.
  const bool is_private = starts_with(full, "/home/") || starts_with(full, "/media/") ||
                          starts_with(full, "/run/media/");
  if (from_here && (from_home || !is_private)) return *from_here;
  return file_name(full);
}

std::string locate_source(const std::string& path) {
  const char* folder = std::getenv("JETSON_XFER_SOURCE");
  if (folder == nullptr || *folder == '\0' || path_exists(path)) return path;
  for (std::size_t at = 0; (at = path.find('/', at)) != std::string::npos; ++at) {
    std::string moved = folder + path.substr(at);
    if (is_regular_file(moved)) return moved;
  }
  return path;
}

std::string expand_home(const std::string& path) {
  const char* home = std::getenv("HOME");
  return home != nullptr && starts_with(path, "~/") ? home + path.substr(1) : path;
}

}  // namespace jx
