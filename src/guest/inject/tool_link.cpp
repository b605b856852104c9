#include "guest/inject/tool_link.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/read_clock.hpp"
#include "core/model/injection.hpp"

namespace jx::inject {
namespace {

using injection::ProcessTable;

ProcessTable* process_table = nullptr;

ProcessTable::Tool state_of_tool(ProcessTable& table) {
  auto state = table.tool.load();
  if (state != ProcessTable::Tool::Watching) return state;
  const int answer = ::pthread_mutex_trylock(&table.held_by_tool);
  if (answer == EOWNERDEAD) table.tool.compare_exchange_strong(state, ProcessTable::Tool::Killed);
  if (answer == EOWNERDEAD || answer == 0) ::pthread_mutex_unlock(&table.held_by_tool);
  return table.tool;
}

}  // namespace

std::string in_tools_folder(const std::string& name) {
  const char* folder = std::getenv(injection::kFolderVariable);
  return folder != nullptr ? folder + ("/" + name) : "";
}

void map_process_table() {
  if (process_table != nullptr) return;
  const int fd = ::open(in_tools_folder(injection::kProcessTable).c_str(), O_RDWR | O_CLOEXEC);
  if (fd < 0) return;
  void* memory = ::mmap(nullptr, sizeof(ProcessTable), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  ::close(fd);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (memory != MAP_FAILED) process_table = static_cast<ProcessTable*>(memory);
}

bool ToolLink::enter(const std::string& file) {
  map_process_table();  // Another library's constructor may use CUDA before ours has run.
  if (process_table == nullptr) return true;
  for (ProcessTable::Entry& entry : process_table->entries) {
    if (entry.is_taken.exchange(true)) continue;
    entry.file = {};
    file.copy(entry.file.data(), entry.file.size());
    entry.pid = ::getpid();
    entry_ = &entry;
    return true;
  }
  return false;
}

void ToolLink::set_write_error(int error) {
  if (entry_ != nullptr) entry_->write_error = error;
}

bool ToolLink::is_tool_watching() {
  if (process_table == nullptr) return true;
  const ProcessTable::Tool tool = state_of_tool(*process_table);
  if (tool == ProcessTable::Tool::Killed) stop_process();
  return tool == ProcessTable::Tool::Watching;
}

void ToolLink::stop_process() {
  constexpr std::uint64_t kGraceNs = 5000000000;
  const std::uint64_t now = read_clock_ns(CLOCK_MONOTONIC);
  if (kill_at_ns_ == 0) {
    kill_at_ns_ = now + kGraceNs;
    ::kill(::getpid(), SIGINT);
  } else if (now > kill_at_ns_) {
    ::kill(::getpid(), SIGKILL);
  }
}

}  // namespace jx::inject
