#pragma once

#include "base/os/temp_folder.hpp"
#include "commands/trace/recording_file.hpp"
#include "commands/trace/users_line.hpp"

namespace jx {

/// The folder in which the guest writes a file of records for each process, and its status files.
/// The records are read while the program runs, and the space that they took is given back.
class RecordsFolder {
 public:
  RecordsFolder(const TraceConfig& config, LiveRecording& recording);

  const std::string& path() const { return path_; }
  std::string path_of(const std::string& name) const { return path() + "/" + name; }
  bool has(const char* name) const { return path_exists(path_of(name)); }
  std::string first_line(const char* name) const;
  bool has_records() const { return !files_.empty(); }
  bool has_problem() const;

  /// Whether this file of records has been read up to its process's end.
  bool has_ended(const std::string& file) const;

  /// The name of the file that one of the run's processes is read from.
  std::string file_of(const RecordedProcess& process) const;

  /// Reads for a few tens of milliseconds at most. A failure is not thrown until `read_rest`, so
  /// that the program can be stopped first.
  void read_some();
  bool has_failed() const { return static_cast<bool>(failure_); }

  /// Reads all that has been written by now, and shows its progress if that takes long. Returns
  /// false if the user would not wait.
  bool read_rest();

 private:
  struct File {
    off_t read_bytes = 0;
    off_t known_bytes = 0;
    std::optional<std::uint64_t> process;  ///< Its number in the run, once its first record is in.
    RecordSplitter records;
  };

  void find_new_records();
  double unread_bytes() const;
  void read_until(double deadline_us);
  void read_piece(const std::string& name, File& file);

  TempFolder folder_;
  std::string path_;
  SiteResolver sites_;
  LiveRecording& recording_;
  std::map<std::string, File> files_;
  std::exception_ptr failure_;
};

}  // namespace jx
