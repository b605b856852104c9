#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/os/descriptor.hpp"

namespace jx {

/// The whole file, or standard input for "-". Throws InputError, without the path.
std::string read_input(const std::string& path, std::size_t limit);

/// A small file of /proc, /sys or /etc; nothing if it is missing or unreadable.
std::optional<std::string> read_system_file(const std::string& path);

/// Sorted names; none if the folder cannot be read.
std::vector<std::string> list_directory(const std::string& path);

/// What follows the last slash.
std::string file_name(const std::string& path);

/// What comes before that, with the slash.
std::string folder_of(const std::string& path);

bool path_exists(const std::string& path);
bool is_regular_file(const std::string& path);

/// Nothing unless `path` is a symbolic link.
std::optional<std::string> link_target(const std::string& path);

/// Whether both paths name one file, which need not exist yet.
bool same_file(const std::string& a, const std::string& b);

/// Makes the folder and its parents. Throws InputError.
void make_folder(const std::string& path);
void make_folder(const std::string& path, mode_t mode, void (*set_owner)(const std::string&));

/// Throws InputError unless write_output could write there. Changes nothing.
void probe_output(const std::string& path);

/// Standard output is a pipe that was closed, or a terminal that has hung up.
class OutputClosed : public Error {
 public:
  using Error::Error;
};

/// A file that is written in pieces, and appears whole at `commit` or not at all. "-" is standard
/// output; devices and pipes are written in place. Each call throws an Error that names the path.
class OutputFile {
 public:
  explicit OutputFile(std::string path, const char* draft_prefix = ".jetson-xfer-");
  ~OutputFile();

  void write(std::string_view bytes) const;
  void commit();

  /// Where the bytes lie until `commit`. It is empty for a file that is written in place.
  const std::string& draft() const { return draft_; }

  /// Leaves the draft where it is for good, and returns its path.
  std::string keep_draft();

  // These two are for a library that writes the file itself.
  int descriptor() const { return file_.get(); }
  void require(bool done) const;

 private:
  std::string path_;
  std::string draft_;  // The draft lies beside the target until it is renamed.
  Descriptor file_;
};

/// Writes all of an OutputFile at once.
void write_output(const std::string& path, std::string_view bytes);

/// A spelling of `path` that gives away no user name, for a report that may be posted: relative
/// to the working directory, or from "~", or else the file's name alone.
std::string anonymous_path(const std::string& path);

/// Returns `path`, or if there is no such file, the file under JETSON_XFER_SOURCE that shares the
/// longest ending with it: a program is often built on one machine and run on another.
std::string locate_source(const std::string& path);

/// Undoes anonymous_path's "~".
std::string expand_home(const std::string& path);

}  // namespace jx
