#include "commands/compare/compare.hpp"

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/os/interrupt.hpp"
#include "base/os/temp_folder.hpp"
#include "base/os/terminal.hpp"
#include "base/units.hpp"
#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/live_request.hpp"
#include "cli/output.hpp"

namespace jx {
namespace {

NamedReport read_named(const std::string& path) {
  return {input_name(path), naming(input_name(path), [&] { return read_report(path); })};
}

CompareReport compare_files(const Arguments& arguments, CompareConfig config) {
  for (const Option& option : live_options()) {
    if (arguments.has(option.name)) throw InputError(option.name + " goes only with --live");
  }
  const std::vector<std::string> paths = {arguments.text("BASE").value(),
                                          arguments.text("NEW").value()};
  require_one_standard_input(paths);
  const auto name = [](const std::string& path) {
    return path == "-" ? input_name(path) : anonymous_path(path);
  };
  config.base = name(paths[0]);
  config.now = name(paths[1]);
  const NamedReport base = read_named(paths[0]);
  return compare_reports(base, read_named(paths[1]), config);
}

CompareReport compare_commands(const Arguments& arguments, const CompareConfig& config) {
  LiveRequest request = read_live_request(arguments, config);
  catch_interrupts();
  remove_abandoned_temp_folders();
  return compare_live(std::move(request));
}

Exit compare(const Arguments& arguments) {
  CompareConfig config;
  arguments.read("--threshold", config.threshold_percent,
                 [](const std::string& text) { return parse_percent(text, 0, 1000); });
  arguments.read("--inconclusive", config.inconclusive, parse_enum<InconclusivePolicy>);
  config.metric = arguments.text("--metric");
  config.force = arguments.has("--force");
  const Destination destination = read_destination(arguments, {"BASE", "NEW"});
  if (destination.format == Format::Perfetto) {
    throw InputError("--format: a comparison has no timeline for perfetto");
  }
  if (is_for_history(destination.format)) {
    throw InputError(strf("--format: {} is for one report's times; give it to 'jetson-xfer report'",
                          name_of(destination.format)));
  }

  const auto compared = arguments.has("--live") ? compare_commands(arguments, config)
                                                : compare_files(arguments, config);
  // From the saved bytes, so that `report FILE` gives the same text to the last digit.
  const std::string saved = to_json(compared).dump();
  const auto report = Json::parse(saved).as<CompareReport>();
  const std::vector<Shown> shown = {{report.config.now, report}};
  deliver(shown, saved, destination);
  // A job's log should say why it failed, whatever was written for the CI system.
  if (destination.path != "-" && destination.json_path != "-") {
    write_output("-", render(shown, Format::Text, stdout_wants_colour()));
  }
  return exit_for(report);
}

}  // namespace

Command compare_command() {
  Command command{
      "compare",
      "Judge a new report or program against a baseline, as a gate for CI",
      "  jetson-xfer compare base.json new.json\n"
      "  jetson-xfer compare base.json new.json --threshold 10% --metric p99 --output junit.xml\n"
      "  jetson-xfer compare --live 'python3 old.py clip.mp4' 'python3 new.py clip.mp4'\n"
      "\nExits 1 if something got worse, 4 if that is undecided or the two are not comparable.",
      {{"BASE", "", "The baseline: a bench, sweep, trace, check or scenario report", true},
       {"NEW", "", "A report of the same kind; - reads standard input", true},
       {"--threshold", "PERCENT", "The slowdown that fails (default 5%)"},
       {"--metric", "NAME", "Another figure: p99, delivered, frame, wait, transfer, frame-p99..."},
       {"--inconclusive", "pass|fail", "Exit 0 or 1, not 4, where the runs cannot decide"},
       {"--force", "", "Compare in spite of another GPU, power mode or workload"},
       {"--format", "text|markdown|junit|html|csv", "The default is text"},
       output_option(),
       json_option()},
      compare};
  for (const Option& option : live_options()) command.options.push_back(option);
  return command;
}

}  // namespace jx
