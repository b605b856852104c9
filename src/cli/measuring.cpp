#include "cli/measuring.hpp"

#include <set>

#include "base/format.hpp"
#include "base/os/worker.hpp"

namespace jx {

std::vector<std::size_t> chosen_among(const std::vector<std::string>& lists, const char* what,
                                      const std::vector<std::string>& known) {
  std::set<std::size_t> chosen;
  for (const std::string& list : lists) {
    for (const std::string& name : split(list, ',')) {
      const bool all = lower(trim(name)) == "all";
      for (std::size_t i = 0; all && i < known.size(); ++i) chosen.insert(i);
      if (!all) chosen.insert(match_name(what, name, known));
    }
  }
  if (chosen.empty()) throw InputError(strf("no {} is named", what));
  return {chosen.begin(), chosen.end()};
}

std::vector<std::string> known_strategies(const std::vector<std::string>& lists) {
  std::vector<std::string> names;
  for (const std::size_t i : chosen_among(lists, "strategy", strategy_names())) {
    names.push_back(all_strategies()[i].name);
  }
  return names;
}

Option strategy_option() {
  return {"--strategy", "A,B", "Only these strategies (default all; listed below)"};
}

Option wait_option() {
  return {"--wait", "POLICY", "How the CPU waits for the GPU: spin, yield or block (default spin)"};
}

Option device_option() {
  return {"--device", "N", "Which CUDA device (default 0)"};
}

std::string strategy_list() {
  return "\nStrategies:\n  " + join(strategy_names(), ", ");
}

Json WorkerSteps::ask(const char* job, const Json& request, int step) {
  return ask(worker_command(job), request, step);
}

Json WorkerSteps::ask(const std::vector<std::string>& command, const Json& request, int step) {
  // A worker speaks at every turn. The longest turn is a few frames at the lowest --fps, or a CPU
  // reference of the largest frame on a small board.
  constexpr double kSilenceLimitUs = 300e6;
  const std::string prefix = step == 0 ? "" : strf("run {} of {}: ", step, runs_);
  const auto listen = [&](const std::string& activity) {
    sampler_.mark(starts_with(activity, "ranking") || starts_with(activity, "timing"));
    progress_.show(step / (runs_ + 1.0), prefix + activity);
  };
  return Json::parse(run_worker(command, request.dump_line(), kSilenceLimitUs, listen));
}

}  // namespace jx
