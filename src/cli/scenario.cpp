#include "base/os/files.hpp"
#include "base/os/interrupt.hpp"
#include "base/os/terminal.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/output.hpp"
#include "commands/scenario/library.hpp"
#include "commands/scenario/scenarios.hpp"
#include "output/report/bench_config.hpp"

namespace jx {
namespace {

/// Beyond the kernels and sleeps that the script asks for.
constexpr double kPatienceUs = 60e6;
constexpr int kMaxRepeat = 1000;

Target target_of(const Board& board) {
  static const std::map<std::string, Target> by_soc = {{"tegra210", Target::Nano},
                                                       {"tegra186", Target::Tx2},
                                                       {"tegra194", Target::Xavier},
                                                       {"tegra264", Target::Thor}};
  const auto found = by_soc.find(board.soc.value_or(""));
  return found != by_soc.end() ? found->second : Target::Orin;
}

std::vector<Script> chosen_scripts(const Arguments& arguments, ScenarioAction action) {
  if (action == ScenarioAction::List) return built_in_scripts();
  if (arguments.has("NAME") == arguments.has("--all")) {
    throw InputError("name one scenario or script, or give --all; 'scenario list' has the names");
  }
  if (arguments.has("NAME")) return {load_script(*arguments.text("NAME"))};
  if (arguments.has("--variant")) throw InputError("--variant goes with one scenario, not --all");
  return built_in_scripts();
}

ScenarioRequest read_request(const Arguments& arguments, ScenarioAction action,
                             const Board& board) {
  ScenarioRequest request;
  ScenarioConfig& config = request.config;
  config.action = action;
  request.scripts = chosen_scripts(arguments, action);
  arguments.read("--variant", config.variant, [&](const std::string& text) {
    const std::vector<std::string> names = names_in(request.scripts.front().variants);
    return names[match_name("variant", text, names)];
  });
  if (action == ScenarioAction::Explain) config.target = target_of(board);
  arguments.read("--for", config.target, parse_enum<Target>);
  arguments.read("--repeat", config.repeat, integer_in(1, kMaxRepeat));
  arguments.read("--device", config.device, integer_in(0, kMaxDevice));
  arguments.read("--save-frames", request.frames_folder, [](const std::string& folder) {
    make_folder(folder);
    probe_output(folder + "/frame.png");
    return folder;
  });
  return request;
}

ScenarioOutcome outcome_of(const ScenarioRequest& request, const Board& board) {
  const ProgressLine progress;
  double variants = 0;
  for (const Script& script : request.scripts)
    variants += static_cast<double>(script.variants.size());
  double done = 0;
  const ScenarioWorkers workers{
      describe_gpu_in_worker,
      [&](const PerformRequest& job, const std::string& id, double scripted_us) {
        progress.show(done++ / variants, id);
        return ask_worker(kPerformJob, to_json(job), kPatienceUs + scripted_us,
                          [](const std::string&) {})
            .as<VariantResult>();
      }};
  return do_scenarios(request, workers, board);
}

Command action_command(ScenarioAction action, const std::string& summary,
                       const std::string& examples, std::vector<Option> options) {
  if (action != ScenarioAction::List) {
    options.insert(options.begin(), {{"NAME", "", "A built-in scenario, or the path of a script"},
                                     {"--all", "", "Every built-in scenario"},
                                     {"--variant", "NAME", "Only this variant"}});
  }
  options.push_back(json_option());
  return {name_of(action), summary, examples, options, [action](const Arguments& arguments) {
            const auto json_path = output_path(arguments, "--json", {"NAME"});
            const Board board = read_this_board();
            const ScenarioRequest request = read_request(arguments, action, board);
            if (action == ScenarioAction::Run) catch_interrupts();
            const ScenarioOutcome outcome = outcome_of(request, board);
            publish(to_json(outcome.report), json_path);
            return outcome.exit;
          }};
}

}  // namespace

Command scenario_command() {
  return {"scenario",
          "Replay a forum bug and its fixes, or your own script",
          "  jetson-xfer scenario show stale-mapped-read\n"
          "  jetson-xfer scenario explain attach-host-reuse --for tx2\n"
          "  jetson-xfer scenario run --all",
          {},
          nullptr,
          {action_command(ScenarioAction::List, "Name the built-in scenarios",
                          "  jetson-xfer scenario list", {}),
           action_command(ScenarioAction::Show, "Print the symptom, cause, fix and CUDA calls",
                          "  jetson-xfer scenario show stale-mapped-read", {}),
           action_command(
               ScenarioAction::Explain, "Name what nothing orders, by rule and with no GPU",
               "  jetson-xfer scenario explain my-loop.json --for nano",
               {{"--for", "BOARD",
                 "nano, tx2, xavier, orin, thor or discrete (default: this Jetson, or orin)"}}),
           action_command(
               ScenarioAction::Run, "Perform the steps on the GPU and verify the data",
               "  jetson-xfer scenario run stale-mapped-read --repeat 20 --save-frames frames",
               {{"--repeat", "N", "Perform each variant N times, unless it faults (default 1)"},
                {"--save-frames", "DIR", "Save each torn frame, and the right one, as PNG"},
                device_option()})}};
}

}  // namespace jx
