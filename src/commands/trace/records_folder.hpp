#pragma once

#include "base/os/temp_folder.hpp"
#include "commands/trace/recording_file.hpp"
#include "commands/trace/users_line.hpp"

namespace jx {

/// The folder in which the guest writes a file of records for each process, and its status files.
/// The records are read while the program runs, and the space that they took is given back.
class RecordsFolder {
 public:
  RecordsFolder(const std::vector<std::string>& own_code, LiveRecording& recording)
      : sites_(own_code), recording_(recording) {}

  const std::string& path() const { return folder_.path(); }
  std::string path_of(const std::string& name) const { return path() + "/" + name; }
  bool has(const char* name) const { return path_exists(path_of(name)); }
  std::string first_line(const char* name) const;
  bool has_records() const { return !files_.empty(); }
  bool has_problem() const;

  /// Reads for a few tens of milliseconds at most. Returns false after a failure, which `read_rest`
  /// throws once the program has been stopped.
  bool read_some();

  /// Reads all that has been written by now.
  void read_rest();

 private:
  struct File {
    off_t read_bytes = 0;
    off_t known_bytes = 0;
    std::optional<std::uint64_t> process;  ///< Its number in the run, once its first record is in.
    RecordSplitter records;
  };

  void read_until(double deadline_us);
  void read_piece(const std::string& name, File& file);

  TempFolder folder_;
  SiteResolver sites_;
  LiveRecording& recording_;
  std::map<std::string, File> files_;
  std::exception_ptr failure_;
};

}  // namespace jx
