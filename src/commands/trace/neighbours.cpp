#include "commands/trace/neighbours.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/os/clock.hpp"
#include "base/os/process_tree.hpp"
#include "commands/trace/unseen_processes.hpp"

namespace jx {

void Neighbours::look(RecordedRun& run) {
  constexpr double kLongestPeriodUs = 2e6;
  constexpr std::size_t kMostNames = 3;
  // To read a process's mappings holds it up, so one that has no CUDA is soon left alone.
  constexpr int kMostQuestions = 8;
  if (now_us() < look_at_us_ || run.neighbours.size() >= kMostNames) return;
  period_us_ = std::min(1.1 * period_us_, kLongestPeriodUs);
  look_at_us_ = now_us() + period_us_;
  const std::map<pid_t, Known> earlier = std::exchange(known_, {});
  for (const LivingProcess& process : living_processes()) {
    const auto before = earlier.find(process.pid);
    Known& known = known_[process.pid] =
        before != earlier.end() ? before->second : Known{process.cpu_ticks};
    const bool has_run = std::exchange(known.cpu_ticks, process.cpu_ticks) < process.cpu_ticks;
    if (!has_run || process.pid == ::getpid() || known.questions++ >= kMostQuestions ||
        !has_driver_without(library_, process.pid)) {
      continue;
    }
    known.questions = kMostQuestions;
    const auto is_same = [&](const Text& name) { return name.text == process.name; };
    if (std::none_of(run.neighbours.begin(), run.neighbours.end(), is_same))
      run.neighbours.push_back({process.name});
  }
}

}  // namespace jx
