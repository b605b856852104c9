#include "commands/check/check_outcome.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/check/hazard_rows.hpp"
#include "commands/trace/trace_outcome.hpp"
#include "output/report/program_failure.hpp"

namespace jx {
namespace {

std::uint64_t total_of(const RunRecording& run, Counted kind) {
  std::uint64_t total = 0;
  for (const ProcessRecording& process : run.processes)
    total += process.counts.at(static_cast<std::size_t>(kind));
  return total;
}

std::vector<Gap> gaps_in(const RunRecording& run, const CheckReport& report) {
  struct Wording {
    Counted kind;
    const char* id;
    const char* noun;
    const char* message;
  };
  static const std::vector<Wording> wordings = {
      {Counted::SharedPages, "shared-pages", "page",
       "{} left open for a neighbour, a system call or the driver, until the next hold."},
      {Counted::EdgePages, "edge-pages", "registered buffer",
       "The first and last pages of {}, which the heap shares."},
      {Counted::UnguardedBuffers, "unguarded-buffers", "buffer",
       "Loads and stores in {} whose pages are not ours to protect."},
      {Counted::DriversBuffers, "drivers-buffers", "managed buffer",
       "A touch during a copy, in {} that this driver guards only during kernels."},
      {Counted::Refusals, "protection-refused", "hold",
       "{} whose pages the system would not protect."},
      {Counted::Uncompared, "uncompared", "time",
       "Whether the GPU changed what the CPU touched, {}: after a store to the page, or to keep "
       "the program fast."},
      {Counted::UnreadKernels, "unread-kernels", "kernel",
       "{} whose parameters could not be found."},
      {Counted::UnreadWork, "unread-work", "call",
       "{} with work that we cannot see into: a batch of copies, a 3D copy with gaps, or a graph "
       "with a host node."},
      {Counted::Excused, "excused", "time",
       "Memory in use by a host function or a prefetch to the CPU, {}."},
      {Counted::UnseenOrdering, "unseen-ordering", "call",
       "{} that may tell the CPU of the GPU's progress, such as cuStreamWriteValue32."}};
  std::vector<Gap> gaps;
  for (const Wording& wording : wordings) {
    const std::uint64_t count = total_of(run, wording.kind);
    if (count > 0)
      gaps.push_back({wording.id, count, strf(wording.message, count_of(count, wording.noun))});
  }
  gaps.push_back(
      {"kernel-against-kernel", std::nullopt, "A kernel against another kernel or a copy."});
  gaps.push_back({"stored-pointers", std::nullopt, "Pointers that a kernel finds in memory."});
  gaps.push_back({"foreign-memory", std::nullopt,
                  "__managed__ variables, and frames that another library maps."});
  gaps.push_back({"other-threads-sync", std::nullopt, "A race hidden by another thread's sync."});
  if (report.machine.attributes && report.machine.attributes->pageable_memory_access) {
    gaps.push_back(
        {"pageable-memory", std::nullopt, "Pageable memory that a kernel uses directly."});
  }
  return gaps;
}

/// What keeps the report from being a verdict.
std::vector<Finding> shortfalls(const RunRecording& run, const Watched& watched,
                                const std::string& why_empty) {
  std::vector<Finding> findings;
  const auto add = [&](const char* id, const std::string& message, const std::string& advice) {
    findings.push_back({id, Severity::Error, Basis::Measured, message, advice});
  };
  if (watched.transfers == 0 && watched.kernels == 0) {
    add("nothing-recorded", "Nothing was checked.",
        run.processes.empty() ? why_empty
        : total_of(run, Counted::UnreadWork) > 0
            ? "We cannot see into any of the program's work."
            : "The program made no transfer and ran no kernel.");
  } else if (watched.buffers > 0 && watched.kernels > 0 &&
             total_of(run, Counted::UnreadKernels) >= watched.kernels) {
    add("incomplete", "No kernel's parameters could be found, so only copies were checked.", "");
  }
  if (watched.buffers > 0 && total_of(run, Counted::UnguardedBuffers) >= watched.buffers) {
    add("incomplete", "None of the buffers could be guarded, so no load or store was checked.", "");
  } else if (total_of(run, Counted::Refusals) > 0) {
    add("incomplete", "The system would not protect some held pages.", "");
  }
  if (total_of(run, Counted::NoShim) > 0) {
    add("incomplete", "A process lacked our preloaded shim, so none of its pages was guarded.",
        "Something reset LD_PRELOAD on the way to it. Check that process directly.");
  }
  if (total_of(run, Counted::Detached) > 0) {
    add("records-lost", "The program shut CUPTI down, and nothing after that was checked.",
        "Turn off torch.profiler and the like.");
  }
  if (std::any_of(run.processes.begin(), run.processes.end(),
                  [](const ProcessRecording& process) { return process.lost > 0; })) {
    add("records-lost", "The records could not all be written.",
        "TMPDIR names the place for them.");
  }
  return findings;
}

bool is_boards_rule(HazardKind kind) {
  return kind == HazardKind::ManagedTouchedWhileBusy || kind == HazardKind::HostAttachedUsedByGpu ||
         kind == HazardKind::AttachedToAnotherStream;
}

void add_rows(const RunRecording& run, const std::vector<Suppression>& suppressions,
              CheckReport& report) {
  for (const Suppression& suppression : suppressions)
    report.suppressed.push_back({suppression.text, 0});
  for (const CheckRow& row : hazard_rows(run.processes)) {
    const auto rule = std::find_if(suppressions.begin(), suppressions.end(),
                                   [&](const Suppression& known) { return known.matches(row); });
    if (rule != suppressions.end()) {
      ++report.suppressed[static_cast<std::size_t>(rule - suppressions.begin())].rows;
      continue;
    }
    report.results.push_back(row);
    // That the board would fault is a rule. All the rest was seen to happen here.
    const bool by_board = is_boards_rule(parse_enum<HazardKind>(row.finding));
    report.findings.push_back(
        {row.finding, row.certainty == Certainty::Certain ? Severity::Error : Severity::Warning,
         by_board ? Basis::Rule : Basis::Measured, row.message, row.advice, row.place.file,
         row.place.line});
  }
}

}  // namespace

CheckReport report_on_check(const CheckReport& setup, const RunRecording& run,
                            const std::string& why_empty,
                            const std::vector<Suppression>& suppressions) {
  CheckReport report = setup;
  report.watched = {run.processes.size(), total_of(run, Counted::Buffers),
                    total_of(run, Counted::Transfers), total_of(run, Counted::Kernels)};
  add_rows(run, suppressions, report);
  if (!run.stopped && (run.exit_status != 0 || run.signal != 0)) {
    const std::optional<int> signal =
        run.signal != 0 ? std::make_optional<int>(run.signal) : std::nullopt;
    report.findings.push_back(program_failed(static_cast<int>(run.exit_status), signal));
  }
  const std::vector<Finding> missing = shortfalls(run, report.watched, why_empty);
  report.findings.insert(report.findings.end(), missing.begin(), missing.end());
  report.complete = missing.empty();
  for (const ProcessRecording& process : run.processes) {
    if (process.unknown_python.empty()) continue;
    report.findings.push_back(unknown_python(process.unknown_python));
    break;
  }
  if (!run.processes.empty()) report.not_checked = gaps_in(run, report);
  return report;
}

Exit exit_for(const CheckReport& report) {
  const auto is_certain = [](const CheckRow& row) { return row.certainty == Certainty::Certain; };
  if (std::any_of(report.results.begin(), report.results.end(), is_certain)) return Exit::Against;
  if (failure_in(report.findings) != nullptr) return Exit::RunFailed;
  return report.complete && report.results.empty() ? Exit::Ok : Exit::NoVerdict;
}

}  // namespace jx
