#include "output/render/trace_text.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "core/analysis/blocking_advice.hpp"
#include "output/render/envelope_text.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostLinesShown = 8;
constexpr std::size_t kMostFindingsShown = 6;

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

void write_other_lines(Page& page, const std::vector<const LineTotals*>& lines, Way way) {
  if (lines.size() < 2) return;
  Table table{{"Line", "Calls", "Each", "Median", "p99", "Wait", "Transfer", "Overhead"}};
  for (std::size_t i = 0; i < std::min(lines.size(), kMostLinesShown); ++i) {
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
  if (lines.size() > kMostLinesShown) {
    page.paragraph(strf("And {} more, which --json lists.", lines.size() - kMostLinesShown));
  }
  page.gap();
}

void write_loop(Page& page, const TraceReport& report) {
  const auto frames = [](const RunTotals& run) { return run.loop ? run.loop->frames : 0; };
  const auto run = std::max_element(
      report.runs.begin(), report.runs.end(),
      [&](const RunTotals& a, const RunTotals& b) { return frames(a) < frames(b); });
  if (run == report.runs.end() || !run->loop || run->steady_us <= 0) return;
  const FrameLoop& loop = *run->loop;
  page.paragraph(strf("Frame loop, by {}: {} of {} (p99 {}), GPU busy {}{:.0f}%.",
                      tail_of(loop.marker, 40), count_of(loop.frames, "frame"),
                      format_duration(loop.period_us), format_duration(loop.period_p99_us),
                      report.config.way == Way::Proxy ? "at most " : "",
                      100 * run->gpu_busy_us / run->steady_us));
  const auto most_blocked = [&](double LineTotals::*blocked_us, double above_us, const char* when) {
    const LineTotals* most = nullptr;
    for (const LineTotals& line : report.results) {
      if (most == nullptr || line.*blocked_us > most->*blocked_us) most = &line;
    }
    const double us =
        most != nullptr ? most->*blocked_us / static_cast<double>(report.runs.size()) : 0;
    return us > above_us ? strf(" {} blocked most {}, for {}.", tail_of(most->id, 40), when,
                                format_duration(us))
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

}  // namespace

void write_trace(Page& page, const TraceReport& report) {
  std::vector<Finding> errors;
  std::vector<Finding> advice;
  for (const Finding& finding : report.findings) {
    (finding.severity == Severity::Error ? errors : advice).push_back(finding);
  }
  write_findings(page, errors);
  std::vector<const LineTotals*> lines;
  for (const LineTotals& line : report.results) {
    if (line.calls > 0) lines.push_back(&line);
  }
  if (!lines.empty()) {
    // This finding would only say the block again, so its advice joins the block.
    const LineTotals& top = *lines.front();
    const auto billed = std::find_if(advice.begin(), advice.end(), [&](const Finding& finding) {
      return finding.id == "wait-billed-to-copy" && top.ceiling_us && top.file &&
             is_mostly_wait({"", 0, per_call(top.split, static_cast<double>(top.calls))}) &&
             finding.file == top.file && finding.line == top.line;
    });
    write_top_line(page, top, billed == advice.end() ? "" : billed->advice, report.config.way);
    if (billed != advice.end()) advice.erase(billed);
    if (report.findings.empty()) {
      page.paragraph(report.not_looked_for.empty()
                         ? "No finding: none of our rules objects to this program."
                         : "No finding, of those that were looked for.");
    }
    page.gap();
  }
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
  page.charts();
  write_other_lines(page, lines, report.config.way);
  write_loop(page, report);
  if (!lines.empty() && !report.not_looked_for.empty()) {
    page.paragraph(
        strf("Not looked for: {}. They need each kernel's own time, which only CUPTI "
             "gives: add --inject driver.",
             join_prose(report.not_looked_for)));
  }
  page.paragraph(strf("Traced on {}{}. {}", machine_phrase(report.machine),
                      report.config.way == Way::Proxy ? ", through the proxy" : "",
                      ending_of(report)));
}

}  // namespace jx
