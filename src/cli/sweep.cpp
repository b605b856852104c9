#include "commands/sweep/sweep.hpp"

#include <set>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/measuring.hpp"
#include "cli/output.hpp"

namespace jx {
namespace {

constexpr int kDefaultFactor = 4;
constexpr const char* kDefaultSizes = "4..256MiB";

/// On a slow board a plain `sweep` makes fewer runs, to stay under a minute.
constexpr double kDefaultLimitUs = 50e6;

std::vector<std::uint64_t> sizes_named(const std::string& text, int factor) {
  const auto size = [](const std::string& part) {
    return parse_bytes(part, kSmallestSweepBytes, kLargestSweepBytes);
  };
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos) return {size(text)};
  const std::uint64_t first = size(text.substr(0, dots));
  const std::uint64_t last = size(text.substr(dots + 2));
  if (first > last)
    throw InputError(strf("'{}' must go from the smaller size to the larger", text));
  return sizes_between(first, last, factor);
}

/// The sizes come back rising, and each once.
std::vector<std::uint64_t> read_sizes(const std::vector<std::string>& lists, int factor) {
  std::set<std::uint64_t> sizes;
  for (const std::string& list : lists) {
    for (const std::string& item : split(list, ',')) {
      for (const std::uint64_t size : sizes_named(item, factor)) sizes.insert(size);
    }
  }
  if (sizes.empty()) throw InputError("no size is named");
  if (sizes.size() > kMaxSweepSizes) {
    throw InputError(strf("{} sizes are more than the limit of {}", sizes.size(), kMaxSweepSizes));
  }
  return {sizes.begin(), sizes.end()};
}

std::vector<std::string> sweep_directions() {
  return {name_of(Direction::ToHost), name_of(Direction::ToDevice)};
}

/// What a report lists is checked as if it had been typed.
SweepConfig config_of_saved_sweep(const std::string& path) {
  auto config = read_report(path).as<SweepReport>().config;
  config.strategies = known_strategies(config.strategies);
  Arguments saved;
  for (const std::uint64_t size : config.sizes) saved.add("sizes", std::to_string(size));
  for (const Direction direction : config.directions) saved.add("directions", name_of(direction));
  if (config.directions.empty()) throw InputError("no direction is named");
  config.sizes = read_sizes(saved.all("sizes"), kDefaultFactor);
  read_choices(saved, "directions", config.directions, sweep_directions());
  return config;
}

SweepConfig read_sweep_config(const Arguments& arguments) {
  SweepConfig config;
  config.strategies = strategy_names();
  if (const auto path = arguments.text("--like")) {
    config = naming(strf("--like '{}'", *path), [&] { return config_of_saved_sweep(*path); });
  }
  read_method(arguments, config);
  read_choices(arguments, "--direction", config.directions, sweep_directions());
  int factor = kDefaultFactor;
  arguments.read("--factor", factor, integer_in(2, 1024));
  if (arguments.has("--sizes")) {
    config.sizes = naming("--sizes", [&] { return read_sizes(arguments.all("--sizes"), factor); });
  } else if (config.sizes.empty()) {
    config.sizes = read_sizes({kDefaultSizes}, factor);
  } else if (arguments.has("--factor")) {
    config.sizes = sizes_between(config.sizes.front(), config.sizes.back(), factor);
  }
  return config;
}

Measured<SweepReport> measure_sizes(const SweepConfig& config, std::optional<double> limit_us) {
  WorkerSteps steps(config.runs);
  const SweepWorkers workers{
      [&](const SweepRequest& request) {
        return steps.ask(kSweepPrepareJob, to_json(request), 0).as<SweepPreparation>();
      },
      [&](const SweepRequest& request) {
        return steps.ask(kSweepRunJob, to_json(request), request.run_index + 1)
            .as<SweepRunResult>();
      }};
  return steps.with_conditions(run_sweep(config, limit_us, workers, read_this_board()));
}

Exit sweep(const Arguments& arguments) {
  const auto json_path = output_path(arguments, "--json");
  const SweepConfig config = read_sweep_config(arguments);
  std::optional<double> limit_us;
  if (!arguments.has("--runs") && !arguments.has("--seconds") && !arguments.has("--like")) {
    limit_us = kDefaultLimitUs;
  }
  catch_interrupts();
  const Measured<SweepReport> outcome = measure_sizes(config, limit_us);
  publish(to_json(outcome.report), json_path);
  return outcome.exit;
}

}  // namespace

Command sweep_command() {
  return {
      "sweep",
      "Measure latency and bandwidth by size, and where the best strategy changes",
      "  jetson-xfer sweep\n"
      "  jetson-xfer sweep --sizes 1KiB..16MiB --factor 2 --direction to_host --json orin.json\n"
      "  jetson-xfer sweep --sizes 4KiB,2MiB --strategy pinned,mapped\n" +
          strategy_list(),
      {
          {"--sizes", "A,B..C", "Sizes and ranges, from 4 bytes to 4GiB (default 4..256MiB)"},
          {"--factor", "N", "How much each size in a range grows (default 4)"},
          {"--direction", "A,B", "Only to_host or to_device (default both)"},
          strategy_option(),
          {"--runs", "N", "Fresh processes to measure in (default 5, or what fits a minute)"},
          {"--seconds", "N", "How long each run measures (default 4)"},
          wait_option(),
          device_option(),
          {"--like", "REPORT", "Repeat a sweep's report; other options change it"},
          json_option(),
      },
      sweep};
}

}  // namespace jx
