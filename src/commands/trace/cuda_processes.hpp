#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/process_table.hpp"
#include "core/model/recording.hpp"

namespace jx {

/// The tool's side of the ProcessTable: which processes use CUDA, and how each came to its end.
class CudaProcesses {
 public:
  /// Makes the table at `path`. The calling thread must outlive it. Throws an Error.
  explicit CudaProcesses(const std::string& path);
  CudaProcesses(const CudaProcesses&) = delete;
  CudaProcesses& operator=(const CudaProcesses&) = delete;
  ~CudaProcesses();

  /// Notes who has come and gone. Whoever goes while `is_stopping` has gone by our stop.
  void look(bool is_stopping);

  bool any_is_running() const { return !running_.empty(); }

  /// The running process whose records are in the file of this name.
  std::optional<pid_t> writer_of(const std::string& file) const;

  /// Those that we did not see to their end. `has_ended` says whether the records in the file of
  /// that name go up to their process's end.
  std::vector<UnfinishedProcess> unfinished(
      const std::function<bool(const std::string& file)>& has_ended) const;

 private:
  struct Process {
    std::int32_t pid = 0;
    std::string file;
    std::string name = "A process";
    int write_error = 0;
    std::optional<Fate> fate = Fate::StillRunning;  ///< It applies unless its records show an end.
  };

  std::shared_ptr<injection::ProcessTable> table_;
  std::map<const injection::ProcessTable::Entry*, Process> running_;
  std::vector<Process> gone_;
};

}  // namespace jx
