#include "commands/trace/trace_outcome.hpp"

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "base/units.hpp"
#include "commands/trace/process_findings.hpp"
#include "core/analysis/trace_findings.hpp"
#include "core/changes/predictor.hpp"
#include "core/model/catalogue.hpp"
#include "output/report/condition_findings.hpp"

namespace jx {
namespace {

template <class Holds>
const RecordedProcess* find_process(const RecordingReader& recording, Holds holds) {
  for (const RecordedRun& run : recording.runs) {
    for (const RecordedProcess& process : run.processes) {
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
std::vector<Finding> caveats(const RecordingReader& recording, const TraceReport& report) {
  std::vector<Finding> findings;
  std::uint64_t lost = 0;
  double missing_us = 0;
  for (const RunTotals& run : report.runs) {
    lost += run.lost_records;
    missing_us = std::max(missing_us, run.missing_us);
  }
  if (lost > 0) {
    findings.push_back(word_finding({FindingId::RecordsLost},
                                    fact("records", count_of(lost, "record")),
                                    fact("were", lost == 1 ? "was" : "were")));
  }
  add_bypass(recording, findings);
  constexpr double kLastSecondUs = 1e6;
  const auto is_cut_short = [](const RecordedRun& run, const RecordedProcess& process) {
    return process.calls > 0 && !process.ended && !run.stopped;
  };
  // Where we know why a process's records end early, the program is not blamed for it.
  if (add_missing_ends(recording, findings)) return findings;
  if (missing_us > kLastSecondUs) {
    findings.push_back(word_finding({FindingId::Incomplete, "cut off"},
                                    fact("length", format_duration(missing_us))));
  } else if (find_process(recording, is_cut_short) != nullptr) {
    findings.push_back(word_finding({FindingId::Incomplete}));
  }
  return findings;
}

}  // namespace

void add_program_failure(const RecordingReader& recording, std::vector<Finding>& findings) {
  for (const RecordedRun& run : recording.runs) {
    if (!run.failed()) continue;
    return findings.push_back(
        word_finding({FindingId::ProgramFailed, run.signal != 0 ? "signal" : ""},
                     fact("status", run.exit_status), fact("signal", run.signal),
                     fact("name", ::strsignal(static_cast<int>(run.signal)))));
  }
}

void add_bypass(const RecordingReader& recording, std::vector<Finding>& findings) {
  for (const RecordedRun& run : recording.runs) {
    if (run.why_bypassed.empty()) continue;
    return findings.push_back(
        word_finding({FindingId::Incomplete, "bypassed"}, fact("why", run.why_bypassed)));
  }
}

bool add_missing_ends(const RecordingReader& recording, std::vector<Finding>& findings) {
  std::vector<Finding> missing = unfinished_processes(recording);
  const bool is_unread = std::any_of(recording.runs.begin(), recording.runs.end(),
                                     [](const RecordedRun& run) { return run.has_unread_records; });
  if (is_unread || !recording.is_whole)
    missing.push_back(word_finding({FindingId::Incomplete, is_unread ? "unread" : "truncated"}));
  findings.insert(findings.end(), missing.begin(), missing.end());
  return !missing.empty();
}

void add_notes_on_program(const RecordingReader& recording, std::vector<Finding>& findings) {
  add_processes_not_followed(recording, findings);
  if (std::any_of(recording.runs.begin(), recording.runs.end(),
                  [](const RecordedRun& run) { return run.has_own_profiler; })) {
    findings.push_back(word_finding({FindingId::OwnProfiler}));
  }
  const auto* process = find_process(
      recording, [](const RecordedRun&, const auto& one) { return !one.unknown_python.empty(); });
  if (process == nullptr) return;
  findings.push_back(
      word_finding({FindingId::UnknownPython}, fact("version", process->unknown_python)));
}

TraceReport report_on_trace(RecordingReader& recording) {
  TraceReport report = recording.trace_setup.value();
  const TraceAnalysis& analysis = recording.analyser.finish();
  report.results = analysis.lines;
  report.loops = analysis.loops;
  report.runs = analysis.runs;
  report.other_cuda_users = analysis.neighbours;
  if (report.config.predicts) {
    Predictions predictions =
        RatePredictor(analysis).predict(report.costs.value_or(MeasuredCosts()));
    report.prediction = std::move(predictions.prediction);
    report.changes = std::move(predictions.changes);
  }
  report.rows_by_direction = true;
  if (report.config.way == Way::Proxy) {
    report.upper_bounds = {"gpu_busy_us", "kernel_us",   "transfer_us", "waited_for",
                           "gpu_us",      "gpu_copy_us", "copy_us"};
    report.not_looked_for = findings_that_need_kernel_times(analysis.findings);
  }

  // Version 1 keeps its reason for being empty among the setup's findings.
  std::vector<Finding> empty = std::exchange(report.findings, {});
  if (!recording.runs.empty() && !recording.runs.back().why_empty.empty()) {
    empty = {
        word_finding({FindingId::NothingRecorded}, fact("why", recording.runs.back().why_empty))};
  } else if (empty.empty() && !has_calls(report)) {
    empty = {word_finding(
        {FindingId::NothingRecorded, report.config.skip_us > 0 ? "skipped" : "no call"})};
  }
  const std::vector<Finding> missing = caveats(recording, report);
  report.complete = missing.empty() && static_cast<int>(report.runs.size()) == report.config.runs;

  std::vector<Finding>& findings = report.findings;
  add_program_failure(recording, findings);
  findings.insert(findings.end(), empty.begin(), empty.end());
  findings.insert(findings.end(), missing.begin(), missing.end());
  if (analysis.missed_frame_end && !report.results.empty())
    findings.push_back(
        word_finding({FindingId::FrameEndNotFound}, fact("end", *report.config.frame_end)));
  std::vector<Finding> of_machine;
  add_condition_findings(report.machine, of_machine);
  add_setting_findings(report.machine.board, of_machine);
  const auto notes =
      std::stable_partition(of_machine.begin(), of_machine.end(), changes_every_figure);
  findings.insert(findings.end(), of_machine.begin(), notes);
  findings.insert(findings.end(), analysis.findings.begin(), analysis.findings.end());
  add_notes_on_program(recording, findings);
  std::uint64_t unknown = 0;
  for (const RecordedRun& run : recording.runs) unknown += run.total_of(Counted::UnknownCalls);
  if (unknown > 0)
    findings.push_back(
        word_finding({FindingId::UnknownCalls}, fact("calls", count_of(unknown, "call"))));
  if (recording.skipped > 0) {
    findings.push_back(word_finding({FindingId::RecordsSkipped},
                                    fact("records", count_of(recording.skipped, "record"))));
  }
  findings.insert(findings.end(), notes, of_machine.end());
  return report;
}

Exit exit_for(const TraceReport& report) {
  if (failure_in(report.findings) != nullptr) return Exit::RunFailed;
  const bool all_recorded = std::all_of(report.runs.begin(), report.runs.end(),
                                        [](const RunTotals& run) { return run.processes > 0; });
  return report.complete && all_recorded && has_calls(report) ? Exit::Ok : Exit::NoVerdict;
}

}  // namespace jx
