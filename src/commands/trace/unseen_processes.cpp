#include "commands/trace/unseen_processes.hpp"

#include <utility>

#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/os/files.hpp"
#include "base/os/process_tree.hpp"
#include "base/text.hpp"
#include "core/model/injection.hpp"

namespace jx {
namespace {

/// A process counts once two looks have found it, which nvidia-smi and the like do not last for.
constexpr double kLookPeriodUs = 250e3;

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace

/// To read a process's mappings holds that process up, so its environment is asked first.
bool has_driver_without(const std::string& library, pid_t pid) {
  const std::string folder = strf("/proc/{}", pid);
  const std::string name = file_name(library);
  const std::string variables = read_system_file(folder + "/environ").value_or("");
  const auto loads_ours = [&](const std::string& variable) {
    return (starts_with(variable, "LD_PRELOAD=") ||
            starts_with(variable, "CUDA_INJECTION64_PATH=")) &&
           has(variable, name);
  };
  const std::vector<std::string> each = split(variables, '\0');
  if (std::any_of(each.begin(), each.end(), loads_ours) &&
      has(variables, injection::kFolderVariable))
    return false;
  const std::string mappings = read_system_file(folder + "/maps").value_or("");
  return has(mappings, "/libcuda.so") && !has(mappings, name);
}

void UnseenProcesses::look() {
  if (!found_.empty() || now_us() < look_at_us_) return;
  look_at_us_ = now_us() + kLookPeriodUs;
  const std::set<pid_t> earlier = std::exchange(suspects_, {});
  for (const LivingProcess& process : descendants()) {
    const pid_t pid = process.pid;
    if (!has_driver_without(library_, pid)) continue;
    suspects_.insert(pid);
    if (earlier.count(pid) == 0) continue;
    found_ = strf("{} loaded the driver with our environment variables reset, as by env -i.",
                  file_name(link_target(strf("/proc/{}/exe", pid)).value_or("A process")));
  }
}

}  // namespace jx
