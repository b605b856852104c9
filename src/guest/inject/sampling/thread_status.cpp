#include "guest/inject/sampling/thread_status.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>

#include <cstdlib>

#include "base/read_clock.hpp"
#include "guest/inject/own_threads.hpp"

namespace jx::inject {
namespace {

std::string task_path(pid_t id, const char* name) {
  return "/proc/self/task/" + std::to_string(id) + "/" + name;
}

std::string task_file(pid_t id, const char* name) {
  const int fd = ::open(task_path(id, name).c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return {};
  std::array<char, 4096> text;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const ssize_t bytes = ::read(fd, text.data(), text.size());
  ::close(fd);
  return {text.data(), bytes > 0 ? static_cast<std::size_t>(bytes) : 0};
}

std::vector<int> numbers_in_folder(const std::string& path) {
  std::vector<int> numbers;
  DIR* folder = ::opendir(path.c_str());
  if (folder == nullptr) return numbers;
  while (const dirent* entry = ::readdir(folder)) {
    if (entry->d_name[0] != '.') numbers.push_back(std::atoi(entry->d_name));
  }
  ::closedir(folder);
  return numbers;
}

/// The file has the call's number and its six arguments, or -1 outside a call, and then sp and pc.
ThreadStatus status_from_system_call(const std::string& text) {
  std::vector<Address> words;
  char* end = nullptr;
  for (const char* rest = text.c_str();; rest = end) {
    const Address word = std::strtoull(rest, &end, 0);
    if (end == rest) break;
    words.push_back(word);
  }
  if (words.size() < 3) return {};
  const bool is_in_call = words.size() > 3;
  return {true, Registers{words.back() - (is_in_call ? 1 : 0), words[words.size() - 2]},
          words[0] == SYS_futex ? words[1] : 0};
}

}  // namespace

clockid_t cpu_clock_of(pid_t id, CpuClock which) {
  constexpr unsigned kOfOneThread = 4;
  return static_cast<clockid_t>(~static_cast<unsigned>(id) << 3U | kOfOneThread |
                                static_cast<unsigned>(which));
}

std::uint64_t cpu_ns_of(pid_t id, CpuClock which) {
  return read_clock_ns(cpu_clock_of(id, which));
}

bool has_ended(pid_t id) {
  return ::syscall(SYS_tgkill, ::getpid(), id, 0) != 0;
}

std::vector<pid_t> thread_ids() {
  return numbers_in_folder("/proc/self/task");
}

ThreadStatus status_of(pid_t id) {
  const std::string call = task_file(id, "syscall");
  if (!call.empty()) return status_from_system_call(call);
  const std::string stat = task_file(id, "stat");
  const std::size_t name_end = stat.rfind(") ");
  return {name_end == std::string::npos || stat[name_end + 2] != 'R'};
}

bool blocks_signal(pid_t id, int signal) {
  const std::string status = task_file(id, "status");
  const std::string label = "\nSigBlk:";
  const std::size_t place = status.find(label);
  if (place == std::string::npos) return true;
  return (std::strtoull(&status[place + label.size()], nullptr, 16) >> (signal - 1) & 1U) != 0;
}

void take_own_descriptors() {
  // Linux has had close_range since 5.9, and older headers lack these.
  constexpr long kCloseRange = 436;
  constexpr unsigned kUnshare = 2;
  if (::syscall(kCloseRange, 0U, ~0U, kUnshare) == 0) return;
  // The copies would keep the program's pipes open, so none is made unless they can be listed.
  const std::string own_folder = task_path(current_thread_id(), "fd");
  if (numbers_in_folder(own_folder).empty() || ::unshare(CLONE_FILES) != 0) return;
  for (const int fd : numbers_in_folder(own_folder)) ::close(fd);
}

}  // namespace jx::inject
