#include "commands/trace/trace_outcome.hpp"

#include <algorithm>
#include <cstring>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "core/analysis/trace_analysis.hpp"
#include "output/report/condition_findings.hpp"
#include "output/report/program_failure.hpp"

namespace jx {
namespace {

template <class Holds>
const ProcessRecording* find_process(const Recording& recording, Holds holds) {
  for (const RunRecording& run : recording.runs) {
    for (const ProcessRecording& process : run.processes) {
      if (holds(run, process)) return &process;
    }
  }
  return nullptr;
}

bool has_calls(const TraceReport& report) {
  return std::any_of(report.results.begin(), report.results.end(),
                     [](const LineTotals& line) { return line.calls > 0; });
}

/// What keeps the report from being the whole story.
std::vector<Finding> caveats(const Recording& recording, const TraceReport& report) {
  std::vector<Finding> findings;
  const auto add = [&](const char* id, const std::string& message, const std::string& advice = "") {
    findings.push_back({id, Severity::Error, Basis::Measured, message, advice});
  };
  std::uint64_t lost = 0;
  for (const RunTotals& run : report.runs) lost += run.lost_records;
  if (lost > 0) {
    add("records-lost",
        strf("{} of GPU work {} lost, so some waiting may be shown as overhead.",
             count_of(lost, "record"), lost == 1 ? "was" : "were"),
        "A profiler that the program starts itself, such as torch.profiler, takes them away.");
  }
  constexpr double kLastSecondUs = 1e6;
  double missing_us = 0;
  for (const RunTotals& run : report.runs) missing_us = std::max(missing_us, run.missing_us);
  if (!recording.whole) {
    add("incomplete", "The recording is truncated. This is what it holds.");
  } else if (missing_us > kLastSecondUs) {
    add("incomplete",
        strf(
            "The last {} of calls are left out: the process ended before the GPU's records of them "
            "were written.",
            format_duration(missing_us)),
        "Have the program catch SIGINT or KeyboardInterrupt, and end normally.");
  } else if (find_process(recording, [](const RunRecording& run, const ProcessRecording& process) {
               return !process.ended && !run.stopped;
             }) != nullptr) {
    add("incomplete",
        "A process crashed, was killed, called _exit or is still running, so up to its last second "
        "is missing.");
  }
  return findings;
}

}  // namespace

Finding program_failed(int exit_status, std::optional<int> signal) {
  return {kProgramFailed, Severity::Error, Basis::Measured,
          signal ? strf("The program was ended by signal {} ({}).", *signal, ::strsignal(*signal))
                 : strf("The program exited with status {}.", exit_status),
          ""};
}

Finding unknown_python(const std::string& version) {
  return {
      "unknown-python", Severity::Info, Basis::Measured,
      strf("We cannot read the stack of this Python {}, so native frames stand in for its lines.",
           version),
      "The usual builds of CPython 3.6 to 3.13 are read."};
}

TraceReport report_on(const Recording& recording) {
  TraceReport report = recording.setup;
  TraceAnalysis analysis =
      analyse_trace(recording.runs, report.machine.attributes, report.config.skip_us);
  report.results = std::move(analysis.lines);
  report.runs = std::move(analysis.runs);
  std::vector<Finding>& findings = report.findings;

  const std::vector<Finding> missing = caveats(recording, report);
  report.complete = missing.empty() && static_cast<int>(report.runs.size()) == report.config.runs;
  if (findings.empty() && !has_calls(report)) {
    findings.push_back({"nothing-recorded", Severity::Error, Basis::Measured,
                        report.config.skip_us > 0 ? "No CUDA call that can block came after --skip."
                                                  : "No CUDA call that can block was recorded.",
                        ""});
  }
  const auto failed = std::find_if(report.runs.begin(), report.runs.end(),
                                   [](const RunTotals& run) { return run.failed(); });
  if (failed != report.runs.end()) {
    findings.insert(findings.begin(), program_failed(failed->exit_status, failed->signal));
  }
  findings.insert(findings.end(), missing.begin(), missing.end());
  add_condition_findings(report.machine, findings);
  findings.insert(findings.end(), analysis.findings.begin(), analysis.findings.end());
  if (const auto* process =
          find_process(recording, [](const RunRecording&, const ProcessRecording& p) {
            return !p.unknown_python.empty();
          })) {
    findings.push_back(unknown_python(process->unknown_python));
  }
  return report;
}

Exit exit_for(const TraceReport& report) {
  if (std::any_of(report.runs.begin(), report.runs.end(),
                  [](const RunTotals& run) { return run.failed(); })) {
    return Exit::RunFailed;
  }
  const bool all_recorded = std::all_of(report.runs.begin(), report.runs.end(),
                                        [](const RunTotals& run) { return run.processes > 0; });
  return report.complete && all_recorded && has_calls(report) ? Exit::Ok : Exit::NoVerdict;
}

}  // namespace jx
