#include "commands/trace/cuda_processes.hpp"

#include <cstring>

#include "base/os/interrupt.hpp"
#include "base/os/process_tree.hpp"
#include "commands/trace/shared_table.hpp"

namespace jx {

using injection::ProcessTable;

CudaProcesses::CudaProcesses(const std::string& path)
    : table_(make_shared_table<ProcessTable>(path)) {
  pthread_mutexattr_t kind;
  ::pthread_mutexattr_init(&kind);
  ::pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  ::pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  ::pthread_mutex_init(&table_->held_by_tool, &kind);
  ::pthread_mutex_lock(&table_->held_by_tool);
}

CudaProcesses::~CudaProcesses() {
  table_->tool = ProcessTable::Tool::Finished;
  ::pthread_mutex_unlock(&table_->held_by_tool);
}

void CudaProcesses::look(bool is_stopping) {
  for (ProcessTable::Entry& entry : table_->entries) {
    if (entry.pid == 0) continue;
    Process& process = running_[&entry];
    process.pid = entry.pid;
    process.file.assign(entry.file.data(), ::strnlen(entry.file.data(), entry.file.size()));
    const auto living = living_process(process.pid);
    process.write_error = entry.write_error;
    if (living) {
      process.name = living->name;
      continue;
    }
    // Ctrl-C or a hang-up reaches the program and us at once, before we have begun to stop it.
    process.fate = is_stopping || interrupted() ? std::nullopt : std::make_optional(Fate::Killed);
    gone_.push_back(running_.extract(&entry).mapped());
    entry.pid = entry.write_error = 0;
    entry.is_taken = false;
  }
}

std::optional<pid_t> CudaProcesses::writer_of(const std::string& file) const {
  for (const auto& entry : running_) {
    if (entry.second.file == file) return entry.second.pid;
  }
  return std::nullopt;
}

std::vector<UnfinishedProcess> CudaProcesses::unfinished(
    const std::function<bool(const std::string& file)>& has_ended) const {
  std::vector<UnfinishedProcess> found;
  const auto add_if_unfinished = [&](const Process& process) {
    const auto pid = static_cast<std::uint32_t>(process.pid);
    if (process.write_error != 0) {
      found.push_back({Fate::Unwritten, pid, process.name, std::strerror(process.write_error)});
    } else if (process.fate && !has_ended(process.file)) {
      found.push_back({*process.fate, pid, process.name});
    }
  };
  for (const Process& process : gone_) add_if_unfinished(process);
  for (const auto& entry : running_) add_if_unfinished(entry.second);
  return found;
}

}  // namespace jx
