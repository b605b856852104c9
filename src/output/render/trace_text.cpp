#include "output/render/trace_text.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/stats/summary.hpp"
#include "base/text.hpp"
#include "core/analysis/blocking_advice.hpp"
#include "core/analysis/frame_passes.hpp"
#include "output/render/change_text.hpp"
#include "output/render/envelope_text.hpp"
#include "output/render/loop_text.hpp"
#include "output/report/condition_findings.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostLinesShown = 8;
constexpr std::size_t kMostCallsBesideLoop = 4;
constexpr std::size_t kMostLoopsShown = 4;
constexpr std::size_t kMostFindingsShown = 6;
constexpr std::size_t kLongestName = 40;

std::string what_it_moves(const LineTotals& line) {
  if (line.bytes == 0) return join(line.api, " and ");
  const char* way = line.direction == Direction::ToHost     ? "to "
                    : line.direction == Direction::ToDevice ? "from "
                                                            : "in ";
  return strf("{} each {}{} memory", format_bytes(line.bytes / line.calls), way,
              name_of(line.memory.value_or(MemoryKind::Device)));
}

/// Staging is most of a pageable copy, and an event cannot tell when a blocking copy ended.
bool includes_overhead(const LineTotals& line, Way way) {
  return line.memory == MemoryKind::Pageable || (way == Way::Proxy && line.bytes > 0);
}

/// `advice` goes with the ceiling.
void write_top_line(Page& page, const LineTotals& line, const std::string& advice, Way way) {
  const auto calls = static_cast<double>(line.calls);
  Split each = per_call(line.split, calls);
  each.names_lines = way == Way::Proxy;
  page.paragraph(line.id, Tone::Strong);
  page.source(line.text, Tone::Strong, 4);
  page.paragraph(
      strf("{} from {}, {}. Blocks {} a call (median {}, p99 {}):", count_of(line.calls, "call"),
           line.library.empty() ? "an unknown library" : line.library, what_it_moves(line),
           format_duration(line.blocked_us / calls), format_duration(line.median_us),
           format_duration(line.p99_us)),
      Tone::Plain, 2);
  Table parts{{}, 0};
  const auto add = [&](double us, const std::string& what) {
    parts.rows.push_back({{"    " + format_duration(us)}, what});
  };
  add(each.wait_us,
      "waiting for earlier GPU work" + (each.wait_us > 0 ? shares_of_wait(each) : ""));
  if (includes_overhead(line, way)) {
    add(each.ceiling_us(), "copying and overhead");
  } else {
    if (line.ceiling_us || each.transfer_us > 0) add(each.transfer_us, "copying");
    add(each.overhead_us, "overhead");
  }
  page.table(parts);
  const bool waits = std::any_of(line.api.begin(), line.api.end(), [](const std::string& name) {
    return ends_with(name, "Synchronize") || ends_with(name, "Query");
  });
  if (line.ceiling_us) {
    page.paragraph(strf("A faster copy can take at most {} off this call. {}",
                        format_duration(*line.ceiling_us / calls), advice),
                   Tone::Plain, 2);
  } else if (waits || line.memory == MemoryKind::Managed) {
    page.paragraph(
        "If the result is in mapped or managed memory, the CPU's read of it was not timed, so "
        "there is "
        "no ceiling on what other memory could save.",
        Tone::Plain, 2);
  }
  page.gap();
}

void write_other_lines(Page& page, const std::vector<const LineTotals*>& lines, std::size_t most,
                       Way way) {
  if (lines.size() < 2) return;
  Table table{{"Blocking call", "Calls", "Each", "Median", "p99", "Wait", "Transfer", "Overhead"}};
  for (std::size_t i = 0; i < std::min(lines.size(), most); ++i) {
    const LineTotals& line = *lines[i];
    const Split each = per_call(line.split, static_cast<double>(line.calls));
    const bool staged = includes_overhead(line, way);
    table.rows.push_back({{tail_of(line.id, 28), std::to_string(line.calls),
                           line.bytes > 0 ? format_bytes(line.bytes / line.calls) : "-",
                           format_duration(line.median_us), format_duration(line.p99_us),
                           format_duration(each.wait_us),
                           format_duration(staged ? each.ceiling_us() : each.transfer_us),
                           staged ? "included" : format_duration(each.overhead_us)}});
  }
  page.table(table);
  if (lines.size() > most) {
    page.paragraph(strf("And {} more, which --json lists.", lines.size() - most));
  }
  page.gap();
}

/// This is all that a report with no `loops` says of the GPU's time.
std::string busy_phrase(const TraceReport& report) {
  double busy_us = 0;
  double steady_us = 0;
  for (const RunTotals& run : report.runs) {
    busy_us += run.gpu_busy_us;
    steady_us += run.steady_us;
  }
  return strf(". The GPU is busy {}{:.0f}% of the time",
              report.config.way == Way::Proxy ? "at most " : "", 100 * busy_us / steady_us);
}

/// A library's own thread has no line of the user's, and its id is no more than an address.
std::string subject_of(const LineTotals& line) {
  const bool is_readable = line.file || line.id.size() <= kLongestName || line.library.empty();
  return is_readable ? tail_of(line.id, kLongestName) : "A call inside " + line.library;
}

void write_not_looked_for(Page& page, const TraceReport& report) {
  const std::vector<std::string>& ids = report.not_looked_for;
  if (ids.empty()) return;
  std::string text = strf(
      "Not looked for: {}. They need each kernel's own time, which only CUPTI gives: add --inject "
      "driver.",
      join_prose(ids));
  if (!report.other_cuda_users.empty() && std::count(ids.begin(), ids.end(), "shared-gpu") != 0) {
    text += strf(" CUDA was also in use by {}, whose turns on the GPU would count as your work.",
                 join_prose(report.other_cuda_users));
  }
  page.paragraph(text);
}

void write_frames(Page& page, const TraceReport& report) {
  std::vector<FrameLoop> loops;
  for (const RunTotals& run : report.runs) {
    if (run.loop && run.steady_us > 0) loops.push_back(*run.loop);
  }
  if (loops.empty()) return;
  const auto mean_of = [&](double FrameLoop::*figure) {
    return mean(gather(loops, [&](const FrameLoop& loop) { return loop.*figure; }));
  };
  FrameLoop loop{loops[0].marker,
                 0,
                 mean_of(&FrameLoop::period_us),
                 mean_of(&FrameLoop::period_p99_us),
                 mean_of(&FrameLoop::first_frame_us),
                 mean_of(&FrameLoop::startup_us)};
  for (const FrameLoop& one : loops) loop.frames += one.frames;
  if (!report.loops.empty()) {
    loop.period_us = report.loops[0].median_us;
    loop.period_p99_us = report.loops[0].p99_us;
  }
  page.paragraph(strf("A frame ends at {}. Over {}, the median is {} and the p99 {}{}.",
                      tail_of(loop.marker, kLongestName), count_of(loop.frames, "frame"),
                      format_duration(loop.period_us), format_duration(loop.period_p99_us),
                      report.loops.empty() ? busy_phrase(report) : ""));
  const auto most_blocked = [&](double LineTotals::*blocked_us, double above_us, const char* when) {
    const LineTotals* most = nullptr;
    for (const LineTotals& line : report.results) {
      if (most == nullptr || line.*blocked_us > most->*blocked_us) most = &line;
    }
    const double us =
        most != nullptr ? most->*blocked_us / static_cast<double>(report.runs.size()) : 0;
    return us > above_us
               ? strf(" {} blocked most {}, for {}.", subject_of(*most), when, format_duration(us))
               : std::string();
  };
  // The frame that was cut short always comes after the loop, and is not worth a word.
  page.paragraph(
      strf("Left out: {} of start-up, with a first frame of {}.{}{}",
           format_duration(loop.startup_us), format_duration(loop.first_frame_us),
           most_blocked(&LineTotals::startup_blocked_us, 0, "then"),
           most_blocked(&LineTotals::after_loop_blocked_us, 2 * loop.period_us, "after the loop")));
}

std::string ending_of(const TraceReport& report) {
  if (report.runs.empty()) return "";
  const RunTotals& last = report.runs.back();
  const std::string runs = report.runs.size() > 1 ? strf("{} runs. ", report.runs.size()) : "";
  if (last.stopped) return runs + "The program was stopped.";
  return last.failed() ? runs : runs + "The program exited with status 0.";
}

/// The findings, by where they go on the page.
struct SortedFindings {
  std::vector<Finding> first;  ///< Errors, and what changes every figure.
  std::vector<Finding> advice;
  std::vector<Finding> last;  ///< Other notes on the machine.

  explicit SortedFindings(const std::vector<Finding>& all) {
    for (const Finding& finding : all) {
      const CatalogueEntry* entry = catalogue_entry(finding.id);
      const bool is_note = entry != nullptr && entry->subject == Subject::Machine;
      const bool leads = finding.severity == Severity::Error || changes_every_figure(finding);
      (leads ? first : is_note ? last : advice).push_back(finding);
    }
  }
};

/// The row whose wait is billed to a copy, if that is the finding with most at stake.
const LineTotals* leading_call(const std::vector<const LineTotals*>& lines,
                               const std::vector<Finding>& advice) {
  const auto top = std::find_if(advice.begin(), advice.end(), [](const Finding& finding) {
    return finding.at_stake_us && finding.id != "warm-up";
  });
  if (top == advice.end() || top->id != "wait-billed-to-copy") return nullptr;
  const auto row = std::find_if(lines.begin(), lines.end(), [&](const LineTotals* line) {
    return line->ceiling_us && line->file && top->file == line->file && top->line == line->line &&
           is_mostly_wait({"", 0, per_call(line->split, static_cast<double>(line->calls))});
  });
  return row != lines.end() ? *row : nullptr;
}

bool is_most_of_frame(const LineTotals& call, const std::vector<LoopSummary>& loops) {
  const LoopSummary& loop = loops.front();
  return loops.size() == 1 && (loop.limit == Limit::Gpu || loop.limit == Limit::Transfer) &&
         call.blocked_us > static_cast<double>(loop.frames) * loop.frame_us() / 2;
}

void write_advice(Page& page, std::vector<Finding> advice) {
  const std::size_t hidden = advice.size() - std::min(advice.size(), kMostFindingsShown);
  advice.resize(advice.size() - hidden);
  std::set<std::string> advised;
  for (Finding& finding : advice) {
    finding.message = finding.id + ": " + finding.message;
    if (!advised.insert(finding.advice).second) finding.advice.clear();
  }
  write_findings(page, advice);
  if (hidden > 0)
    page.paragraph(
        strf("And {} with less at stake, which --json lists.", count_of(hidden, "finding")));
  page.gap();
}

/// Threads or processes that run the main loop's code may be workers that share one source.
void write_total_of_twins(Page& page, const std::vector<LoopSummary>& loops) {
  std::vector<double> rates;
  for (const LoopSummary& loop : loops) {
    if (loop.id == loops.front().id) rates.push_back(loop.fps);
  }
  if (rates.size() < 2) return;
  page.paragraph(strf("{} copies of this loop run side by side, at {} in all.", rates.size(),
                      format_rate(mean(rates) * static_cast<double>(rates.size()))));
  page.gap();
}

/// Says where the frame goes. One call's split comes first where that is what matters, or where
/// there is no loop, and then takes the place of the finding that would only say it again.
void write_account(Page& page, const TraceReport& report,
                   const std::vector<const LineTotals*>& lines, std::vector<Finding>& advice) {
  const bool is_bounded = report.config.way == Way::Proxy;
  const bool has_loop = !report.loops.empty() && report.loops[0].frames >= kEnoughFrames;
  if (has_loop) write_loop_headline(page, report.loops[0], is_bounded);
  if (const LineTotals* call = leading_call(lines, advice)) {
    const auto billed = std::find_if(advice.begin(), advice.end(), [](const Finding& finding) {
      return finding.id == "wait-billed-to-copy";
    });
    write_top_line(page, *call, billed->advice, report.config.way);
    advice.erase(billed);
  } else if (!has_loop || is_most_of_frame(*lines.front(), report.loops)) {
    write_top_line(page, *lines.front(), "", report.config.way);
  }
  if (!has_loop) return;
  write_loop_lines(page, report.loops[0], kMostLinesShown, is_bounded);
  write_total_of_twins(page, report.loops);
  for (std::size_t i = 1; i < std::min(report.loops.size(), kMostLoopsShown); ++i) {
    write_loop_headline(page, report.loops[i], is_bounded, false);
    write_loop_lines(page, report.loops[i], kMostLinesShown / 2, is_bounded);
  }
  if (report.loops.size() > kMostLoopsShown) {
    page.paragraph(strf("And {}, which --json lists.",
                        count_of(report.loops.size() - kMostLoopsShown, "more loop")));
    page.gap();
  }
}

}  // namespace

void write_trace(Page& page, const TraceReport& report) {
  SortedFindings findings(report.findings);
  write_findings(page, findings.first);
  std::vector<const LineTotals*> lines;
  for (const LineTotals& line : report.results) {
    if (line.calls > 0) lines.push_back(&line);
  }
  const bool has_none =
      findings.advice.empty() && failure_in(report.findings) == nullptr && report.complete;
  if (!lines.empty()) write_account(page, report, lines, findings.advice);
  if (!lines.empty() && has_none) {
    page.paragraph(report.not_looked_for.empty()
                       ? "No finding: none of our rules objects to this program."
                       : "No finding, of those that were looked for.");
  }
  write_advice(page, findings.advice);
  page.charts();
  write_other_lines(page, lines, report.loops.empty() ? kMostLinesShown : kMostCallsBesideLoop,
                    report.config.way);
  write_frames(page, report);
  if (!lines.empty()) write_not_looked_for(page, report);
  page.paragraph(strf("Traced on {}{}. {}", machine_phrase(report.machine),
                      report.config.way == Way::Proxy ? ", through the proxy" : "",
                      ending_of(report)));
  for (const Finding& note : findings.last) page.paragraph(note.message + " " + note.advice);
  write_changes(page, report);
}

}  // namespace jx
