#include "commands/bench/engine_findings.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace jx {
namespace {

/// Enqueueing then takes about as long as the GPU, which therefore waits for the CPU.
constexpr double kLaunchBoundShare = 0.8;

const BenchRow* unprocessed_row(const BenchReport& report, const char* strategy, bool bound) {
  for (const BenchRow& row : report.results) {
    if (row.ranking && row.strategy == strategy && row.bound == bound &&
        is_unprocessed(parse_enum<Payload>(row.payload))) {
      return &row;
    }
  }
  return nullptr;
}

}  // namespace

void add_engine_rates(const BenchReport& report, std::vector<Finding>& findings) {
  if (!report.engine_times) return;
  const EngineTimes& times = *report.engine_times;
  const auto rate = [](double us) { return format_rate(1e6 / us); };
  std::string advice =
      "trtexec's throughput is about the first rate, since it overlaps pinned copies with the next "
      "frame. Add --in-flight 2 to measure that.";
  if (times.enqueue_us > kLaunchBoundShare * times.alone_us) {
    advice += strf(" Enqueueing takes the CPU {}, which limits even the engine alone{}",
                   format_duration(times.enqueue_us),
                   times.graph_us ? strf(": as a graph it makes {}.", rate(*times.graph_us))
                                  : ". Try --graph.");
  }
  findings.push_back(
      {"engine-rates", Severity::Info, Basis::Measured,
       strf("The engine alone makes {}, and {} with its upload and download. A plain loop with "
            "pageable memory makes {} by a CPU timer.",
            rate(times.alone_us), rate(times.with_copies_us), rate(times.timer_us)),
       advice});
}

void add_binding(const BenchReport& report, std::vector<Finding>& findings) {
  std::vector<std::string> costs;
  for (const char* strategy : {"mapped", "managed"}) {
    if (const BenchRow* row = unprocessed_row(report, strategy, /*bound=*/true)) {
      costs.push_back(
          strf("{} memory adds {}", strategy, format_duration(row->ranking->delivered_us.median)));
    }
  }
  if (costs.empty()) return;
  const BenchRow* copy = unprocessed_row(report, "pinned", /*bound=*/false);
  findings.push_back(
      {"bound-outputs", Severity::Info, Basis::Measured,
       strf("Having the {} write its output straight into {}.{}",
            report.config.model ? "engine" : "network", join_prose(costs),
            copy == nullptr ? ""
                            : strf(" A copy to pinned memory takes {}.",
                                   format_duration(copy->ranking->delivered_us.median))),
       ""});
}

void add_engine_cautions(const std::vector<RunResult>& runs,
                         const std::vector<std::string>& warnings, std::vector<Finding>& findings) {
  const auto always = [&](bool RunResult::*holds) {
    return std::all_of(runs.begin(), runs.end(), [&](const RunResult& run) { return run.*holds; });
  };
  if (!always(&RunResult::outputs_repeat)) {
    findings.push_back(
        {"not-verified", Severity::Warning, Basis::Measured,
         "The engine's outputs differ between plain runs of one input, so a wrong transfer would "
         "not be noticed.",
         "Only the frames that matched a plain run are counted as verified."});
  } else if (!always(&RunResult::frames_differ)) {
    findings.push_back(
        {"not-verified", Severity::Warning, Basis::Measured,
         "The result is the same for each of our inputs, so a stale one would not be "
         "noticed.",
         "Give --image a picture in which the model finds something."});
  }
  for (const std::string& warning : warnings) {
    findings.push_back({"tensorrt-warning", Severity::Warning, Basis::Measured,
                        strf("TensorRT says: \"{}\"", warning), ""});
  }
}

}  // namespace jx
