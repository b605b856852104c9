#include "base/os/process_tree.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/text.hpp"

namespace jx {

std::optional<LivingProcess> living_process(pid_t pid) {
  const std::string stat = read_system_file(strf("/proc/{}/stat", pid)).value_or("");
  // The name may hold anything, so the fields are counted from its end.
  const std::size_t name_start = stat.find('(') + 1;
  const std::size_t name_end = stat.rfind(") ");
  if (name_end == std::string::npos) return std::nullopt;
  enum Field { State, Parent, Group, UserTicks = 11, SystemTicks, Threads = 17 };
  const std::vector<std::string> fields = split(stat.substr(name_end + 2), ' ');
  if (fields.size() <= Threads) return std::nullopt;
  const auto number = [&](Field field) { return std::atoi(fields[field].c_str()); };
  // A process whose first thread has left shows as a zombie, while its other threads run on.
  if ((fields[State] == "Z" || fields[State] == "X") && number(Threads) <= 1) return std::nullopt;
  return LivingProcess{pid, number(Parent), number(Group),
                       stat.substr(name_start, name_end - name_start),
                       std::strtoull(fields[UserTicks].c_str(), nullptr, 10) +
                           std::strtoull(fields[SystemTicks].c_str(), nullptr, 10)};
}

std::vector<LivingProcess> living_processes() {
  std::vector<LivingProcess> all;
  for (const std::string& name : list_directory("/proc")) {
    const pid_t pid = std::atoi(name.c_str());
    if (auto process = pid > 0 ? living_process(pid) : std::nullopt)
      all.push_back(std::move(*process));
  }
  return all;
}

std::vector<LivingProcess> descendants(const std::vector<LivingProcess>& left_out) {
  std::multimap<pid_t, LivingProcess> children;
  for (const LivingProcess& process : living_processes()) {
    const auto is_it = [&](const LivingProcess& other) { return other.pid == process.pid; };
    if (std::none_of(left_out.begin(), left_out.end(), is_it))
      children.emplace(process.parent, process);
  }
  std::vector<LivingProcess> found = {{::getpid(), 0, 0, ""}};
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto range = children.equal_range(found[i].pid);
    for (auto child = range.first; child != range.second; ++child) found.push_back(child->second);
  }
  return {found.begin() + 1, found.end()};
}

}  // namespace jx
