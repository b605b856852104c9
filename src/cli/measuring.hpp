#pragma once

#include "base/os/terminal.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "core/model/strategy_info.hpp"
#include "core/platform/sampler.hpp"
#include "output/report/bench_config.hpp"
#include "output/report/condition_findings.hpp"

namespace jx {

// What `bench` and `sweep` share.

/// Returns the sorted, distinct indices in `known` of the comma-separated names, or of "all".
std::vector<std::size_t> chosen_among(const std::vector<std::string>& lists, const char* what,
                                      const std::vector<std::string>& known);

std::vector<std::string> known_strategies(const std::vector<std::string>& lists);

/// If `flag` was given, sets `values` to those that it lists. `known` are the enum's first names.
template <class Enum>
void read_choices(const Arguments& arguments, const std::string& flag, std::vector<Enum>& values,
                  const std::vector<std::string>& known = EnumNames<Enum>::names()) {
  if (!arguments.has(flag)) return;
  values.clear();
  naming(flag, [&] {
    for (const std::size_t i : chosen_among(arguments.all(flag), EnumNames<Enum>::kWhat, known)) {
      values.push_back(static_cast<Enum>(i));
    }
  });
}

/// --strategy, --runs, --seconds, --wait and --device.
template <class Config>
void read_method(const Arguments& arguments, Config& config) {
  if (arguments.has("--strategy")) {
    config.strategies =
        naming("--strategy", [&] { return known_strategies(arguments.all("--strategy")); });
  }
  arguments.read("--runs", config.runs, integer_in(1, kMaxRuns));
  arguments.read("--seconds", config.run_us, seconds_in(kMinRunUs, kMaxRunUs));
  arguments.read("--wait", config.wait, parse_enum<WaitPolicy>);
  arguments.read("--device", config.device, integer_in(0, kMaxDevice));
}

Option strategy_option();
Option wait_option();
Option device_option();

std::string strategy_list();

/// Has workers prepare and then make each run, and shows how far they are.
class WorkerSteps {
 public:
  explicit WorkerSteps(int runs) : runs_(runs) {}

  /// Step 0 is the preparation, and the runs count from 1.
  Json ask(const char* job, const Json& request, int step);

  /// The same, of a worker that `command` starts.
  Json ask(const std::vector<std::string>& command, const Json& request, int step);

  /// Adds what the clocks and temperatures did while the workers were timing.
  template <class Outcome>
  Outcome with_conditions(Outcome outcome) const {
    outcome.report.machine.conditions = sampler_.conditions();
    add_condition_findings(outcome.report.machine, outcome.report.findings);
    return outcome;
  }

 private:
  ProgressLine progress_;
  Sampler sampler_;
  int runs_;
};

}  // namespace jx
