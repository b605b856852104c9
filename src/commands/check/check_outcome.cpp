#include "commands/check/check_outcome.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/check/hazard_rows.hpp"
#include "commands/check/suppressions.hpp"
#include "commands/trace/trace_outcome.hpp"
#include "core/model/catalogue.hpp"

namespace jx {
namespace {

std::vector<Gap> gaps_in(const RecordedRun& run, const CheckReport& report) {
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
      {Counted::Refusals, "protection-refused", "hold", "{} whose pages could not be protected."},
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
       "{} that may tell the CPU of the GPU's progress, such as cuStreamWriteValue32."},
      {Counted::UnknownCalls, "unknown-calls", "call",
       "{} with a stream or an event that we do not know. Later hazards are only possible."},
      {Counted::UnknownStores, "unknown-stores", "kernel",
       "What {} may have written beside other streams' work. No change was seen there, or there "
       "was no memory or time to look."},
      {Counted::UnprovenPointers, "unproven-pointers", "kernel",
       "{} with a pointer to what another stream writes, which may be a base, a range's end or "
       "unused."},
      {Counted::ForgottenWork, "forgotten-work", "time",
       "A race with work that was thousands of calls old and had not been waited for, {}."},
      {Counted::PartlyHeldPages, "partly-held-pages", "page",
       "Loads and stores on {} where held bytes lay beside others."}};
  std::vector<Gap> gaps;
  for (const Wording& wording : wordings) {
    const std::uint64_t count = run.total_of(wording.kind);
    if (count > 0)
      gaps.push_back({wording.id, count, strf(wording.message, count_of(count, wording.noun))});
  }
  gaps.push_back({"kernel-against-kernel", std::nullopt,
                  "How far a kernel reads past its pointers, and a race inside one graph."});
  gaps.push_back({"stored-pointers", std::nullopt, "Pointers that a kernel finds in memory."});
  gaps.push_back({"foreign-memory", std::nullopt,
                  "__managed__ variables, and frames that another library maps."});
  gaps.push_back({"other-threads-sync", std::nullopt, "A race hidden by another thread's sync."});
  gaps.push_back(
      {"wrong-pitch", std::nullopt, "A kernel or a copy that is given the wrong pitch."});
  gaps.push_back({"use-after-release", std::nullopt,
                  "Use of a frame after its release to a camera or a decoder."});
  if (report.machine.attributes && report.machine.attributes->pageable_memory_access) {
    gaps.push_back(
        {"pageable-memory", std::nullopt, "Pageable memory that a kernel uses directly."});
  }
  return gaps;
}

/// What keeps the report from being a verdict.
std::vector<Finding> shortfalls(const RecordingReader& recording, const RecordedRun& run,
                                const Watched& watched) {
  std::vector<Finding> findings;
  const auto add_if = [&](bool holds, const Phrase& phrase, const auto&... facts) {
    if (holds) findings.push_back(word_finding(phrase, facts...));
  };
  const std::string why = watched.processes == 0 ? run.why_empty
                          : run.total_of(Counted::UnreadWork) > 0
                              ? "We cannot see into any of the program's work."
                              : "The program made no transfer and ran no kernel.";
  add_if(watched.transfers == 0 && watched.kernels == 0, {FindingId::NothingRecorded, "check"},
         fact("why", why));
  add_if(watched.buffers > 0 && watched.kernels > 0 &&
             run.total_of(Counted::UnreadKernels) >= watched.kernels,
         {FindingId::Incomplete, "no parameters"});
  const bool none_guarded =
      watched.buffers > 0 && run.total_of(Counted::UnguardedBuffers) >= watched.buffers;
  add_if(none_guarded || run.total_of(Counted::Refusals) > 0,
         {FindingId::Incomplete, none_guarded ? "no guard" : "refused"});
  add_if(run.total_of(Counted::NoShim) > 0, {FindingId::Incomplete, "no shim"});
  add_bypass(recording, findings);
  add_missing_ends(recording, findings);
  add_if(recording.skipped > 0, {FindingId::Incomplete, "newer"},
         fact("records", count_of(recording.skipped, "record")));
  add_if(run.total_of(Counted::Detached) > 0, {FindingId::RecordsLost, "detached"});
  add_if(std::any_of(run.processes.begin(), run.processes.end(),
                     [](const RecordedProcess& process) { return process.lost > 0; }),
         {FindingId::RecordsLost, "unwritten"});
  return findings;
}

bool is_boards_rule(HazardKind kind) {
  return kind == HazardKind::ManagedTouchedWhileBusy || kind == HazardKind::HostAttachedUsedByGpu ||
         kind == HazardKind::AttachedToAnotherStream;
}

/// The report comes with the text of each suppression, and no count yet.
void add_rows(const RecordedRun& run, CheckReport& report) {
  std::vector<Suppression> suppressions;
  for (const Suppressed& known : report.suppressed)
    suppressions.push_back(read_suppression(known.rule));
  std::deque<RecordedProcess> processes = run.processes;
  for (RecordedProcess& process : processes) {
    for (auto& sighting : process.sightings) {
      // The call that went round may have been the sync.
      if (!run.why_bypassed.empty()) sighting.second.doubt = Doubt::OrderedUnseen;
    }
  }
  for (const CheckRow& row : hazard_rows(processes)) {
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

CheckReport report_on_check(const RecordingReader& recording) {
  static const RecordedRun no_run;
  const RecordedRun& run = recording.runs.empty() ? no_run : recording.runs.back();
  CheckReport report = recording.check_setup.value();
  report.watched = {0, run.total_of(Counted::Buffers), run.total_of(Counted::Transfers),
                    run.total_of(Counted::Kernels)};
  for (const RecordedProcess& process : run.processes)
    report.watched.processes += process.was_checked() ? 1 : 0;
  add_rows(run, report);
  add_program_failure(recording, report.findings);
  const std::vector<Finding> missing = shortfalls(recording, run, report.watched);
  report.findings.insert(report.findings.end(), missing.begin(), missing.end());
  report.complete = missing.empty();
  add_notes_on_program(recording, report.findings);
  if (report.watched.processes > 0) report.not_checked = gaps_in(run, report);
  return report;
}

Exit exit_for(const CheckReport& report) {
  const auto is_certain = [](const CheckRow& row) { return row.certainty == Certainty::Certain; };
  if (std::any_of(report.results.begin(), report.results.end(), is_certain)) return Exit::Against;
  if (failure_in(report.findings) != nullptr) return Exit::RunFailed;
  return report.complete && report.results.empty() ? Exit::Ok : Exit::NoVerdict;
}

}  // namespace jx
