#include "output/render/compare_text.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/render/envelope_text.hpp"
#include "output/report/bench_config.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostRowsShown = 24;
constexpr std::size_t kMostFailuresExplained = 8;
constexpr std::size_t kMostOthersExplained = 3;
constexpr int kManyRuns = 30;

std::string time_or_dash(const std::optional<double>& us) {
  return us ? format_duration(*us) : "-";
}

std::string interval_of(const CompareRow& row) {
  if (!row.low_percent || !row.high_percent) return "";
  return format_change(row.low_percent->value) + " to " + format_change(row.high_percent->value);
}

/// Such a row explains a live comparison's frame, and is not judged by itself.
bool is_changed_line(const CompareReport& report, const CompareRow& row) {
  return report.live && row.base_us && row.new_us && !row.change_percent;
}

std::string verdict_tally(const CompareReport& report) {
  std::map<Verdict, std::size_t, std::greater<>> counts;
  for (const CompareRow& row : report.results) {
    if (!is_changed_line(report, row)) ++counts[row.verdict];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& count : counts)
    parts.push_back(strf("{} {}", count.second, name_of(count.first)));
  return parts.empty() ? "neither report has a row" : join(parts, ", ");
}

void write_differences(Page& page, const CompareReport& report, bool blocking, const char* lead) {
  Table table{{}, 1};
  for (const Difference& difference : report.differences) {
    if (difference.blocks != blocking) continue;
    table.rows.push_back({{"  " + difference.what}, difference.base + ", now " + difference.now});
  }
  if (table.rows.empty()) return;
  page.paragraph(lead, blocking ? Tone::Strong : Tone::Plain);
  page.table(table);
  page.gap();
}

std::string policy_sentence(const CompareConfig& config) {
  if (config.inconclusive == InconclusivePolicy::NoVerdict) return "";
  return strf(" By --inconclusive, that is a {}.", name_of(config.inconclusive));
}

/// A live comparison stops at the first row that is slower, and then owes no advice on the rest.
void write_time_advice(Page& page, const CompareReport& report, const LiveSummary& live) {
  int most = 0;
  bool is_too_near = false;
  for (const CompareRow& row : report.results) {
    if (row.verdict == Verdict::Slower) return;
    if (row.verdict != Verdict::Inconclusive || !row.note.empty()) continue;
    most = std::max(most, row.runs_needed.value_or(0));
    is_too_near = is_too_near || !row.runs_needed;
  }
  if (most == 0 && !is_too_near) return;
  const double seconds = live.elapsed_us / 1e6 / std::max(report.new_runs, 1) * (most + 1);
  page.paragraph(
      (!report.complete ? "It was interrupted before it could decide."
       : is_too_near    ? "A change lies too near the threshold, for this noise, to be decided."
                     : strf("The time was up. If the changes are as measured, --seconds {:g} would "
                            "decide.",
                            10 * std::ceil(std::max(seconds, 1.2 * live.limit_us / 1e6) / 10))) +
      policy_sentence(report.config));
  page.gap();
}

void write_runs_advice(Page& page, const CompareReport& report) {
  if (report.live) return write_time_advice(page, report, *report.live);
  std::size_t undecided = 0;
  std::size_t too_near = 0;
  int most = 0;
  for (const CompareRow& row : report.results) {
    if (row.verdict != Verdict::Inconclusive || !row.change_percent) continue;
    ++undecided;
    too_near += row.runs_needed ? 0 : 1;
    most = std::max(most, row.runs_needed.value_or(0));
  }
  if (undecided == 0) return;
  std::vector<std::string> parts = {"The runs cannot decide " + count_of(undecided, "row") + "."};
  if (std::min(report.base_runs, report.new_runs) < 2) {
    parts.push_back(strf("One run shows no noise; measure both sides with --runs {}.", most));
  } else if (most > 0) {
    parts.push_back(strf("If the changes are as measured, --runs {} on each side would decide {}.",
                         most,
                         too_near > 0    ? strf("all but {}", too_near)
                         : undecided > 1 ? "them"
                                         : "it"));
  }
  if (too_near > 0) {
    parts.push_back(strf("{} too near the threshold even for {} runs.",
                         too_near > 1 ? strf("{} are", too_near) : "One is", kMaxRuns));
  }
  if (report.runs_to_pass > std::min(report.base_runs, report.new_runs)) {
    parts.push_back(
        strf("At this noise, an unchanged program needs --runs {} to pass 19 times in 20.",
             *report.runs_to_pass));
  }
  if (report.runs_to_pass > kManyRuns) {
    parts.emplace_back(
        "A quiet machine needs far fewer: stop other work, and see 'jetson-xfer doctor'.");
  }
  page.paragraph(join(parts, " ") + policy_sentence(report.config));
  page.gap();
}

void write_changed_lines(Page& page, const CompareReport& report) {
  Table table{{"Lines whose time changed", "Base", "New"}, 1};
  for (const CompareRow& row : report.results) {
    if (!is_changed_line(report, row)) continue;
    TableRow line{{tail_of(row.id, 28), time_or_dash(row.base_us), time_or_dash(row.new_us)},
                  head_of(row.note, 50)};
    if (fails_gate(row.verdict)) line.tone = Tone::Bad;
    table.rows.push_back(line);
  }
  if (table.rows.empty()) return;
  page.gap();
  page.table(table);
  page.gap();
}

/// The rows that stop the gate, and those that only a note explains.
void write_reasons(Page& page, const CompareReport& report) {
  std::vector<const CompareRow*> rows;
  for (const CompareRow& row : report.results) {
    if (is_changed_line(report, row)) continue;
    if (fails_gate(row.verdict) || (row.change_percent && !row.note.empty() && row.low_percent) ||
        (row.verdict == Verdict::Inconclusive && !row.change_percent)) {
      rows.push_back(&row);
    }
  }
  sort_by(rows, [](const CompareRow* row) { return !fails_gate(row->verdict); });
  std::size_t shown = 0;
  for (const CompareRow* row : rows) {
    const bool fails = fails_gate(row->verdict);
    if (shown >= (fails ? kMostFailuresExplained : kMostOthersExplained)) break;
    page.paragraph(row->id, fails ? Tone::Bad : Tone::Strong);
    page.paragraph(row_sentence(*row), Tone::Plain, 2);
    ++shown;
  }
  if (rows.size() > shown)
    page.paragraph(strf("And {} more, which --json explains.", rows.size() - shown));
  page.gap();
}

std::string per_frame_cell(const std::optional<double>& base, const std::optional<double>& now,
                           std::string (*format)(double)) {
  if (!base || !now) return "";
  return format(*base) == format(*now) ? format(*now) : format(*base) + " to " + format(*now);
}

std::vector<std::string> figure_cells(const CompareRow& row, bool by_counts) {
  std::vector<std::string> cells = {time_or_dash(row.base_us), time_or_dash(row.new_us)};
  if (by_counts) {
    cells.push_back(per_frame_cell(row.base_calls, row.new_calls, [](double calls) {
      return strf("{:g}", std::round(calls * 100) / 100);
    }));
    cells.push_back(per_frame_cell(row.base_bytes, row.new_bytes, [](double bytes) {
      return format_bytes(static_cast<std::uint64_t>(bytes));
    }));
  } else {
    cells.push_back(row.change_percent ? format_change(row.change_percent->value) : "");
    cells.push_back(interval_of(row));
    cells.push_back(row.noise_percent ? strf("{:.1f}%", *row.noise_percent) : "");
  }
  return cells;
}

/// A finding is better known by what it is than by where.
std::string short_name(const std::string& id, std::size_t most) {
  return tail_of(columns(id) > most ? id.substr(0, id.find(" at ")) : id, most);
}

void write_rows(Page& page, const CompareReport& report) {
  if (report.results.empty()) return;
  const bool timed = report.config.metric.has_value();
  const bool by_counts =
      report.config.compared == "trace" && std::min(report.base_runs, report.new_runs) < 2;
  Table table{{"Row", "Verdict"}, 2};
  if (timed && by_counts) {
    table.headings.insert(table.headings.end(), {"Base", "New", "Calls", "Bytes"});
  } else if (timed) {
    table.headings.insert(
        table.headings.end(),
        {"Base", "New", "Change", strf("{:g}% interval", 100 * report.confidence), "Noise"});
  }
  // A sweep's names are long, and take the room of its last column.
  const bool is_sweep = report.config.compared == "sweep";
  if (is_sweep && timed) table.headings.pop_back();
  for (const CompareRow* row : rows_that_matter(report, kMostRowsShown)) {
    if (is_changed_line(report, *row)) continue;
    TableRow line{{short_name(row->id, !timed ? 80 : is_sweep ? 40 : 32), name_of(row->verdict)}};
    if (fails_gate(row->verdict)) line.tone = Tone::Bad;
    if (row->base_us || row->new_us || row->new_calls) {
      const std::vector<std::string> figures = figure_cells(*row, by_counts);
      line.cells.insert(line.cells.end(), figures.begin(), figures.end());
      line.cells.resize(table.headings.size());
    } else if (row->verdict < Verdict::Inconclusive) {
      line.note = row->note;
    }
    table.rows.push_back(line);
  }
  page.table(table);
  if (report.results.size() > kMostRowsShown) {
    page.paragraph(strf("And {} more, none of them worse, which --json lists.",
                        report.results.size() - kMostRowsShown));
  }
}

std::string figure_phrase(const std::string& compared, const std::string& metric) {
  const std::string figure = split(metric, '-').front();
  const bool is_p99 = ends_with(metric, "-p99");
  if (compared == "program") return strf("The {} frame time", is_p99 ? "p99" : "mean");
  if (compared != "trace")
    return strf("The {} {}{}", is_p99 ? "p99" : "median", figure,
                compared == "sweep" ? "" : " time");
  if (metric == "frame") return "For each frame: its whole time";
  return strf("For each frame: the {} {} time",
              is_p99                ? "p99"
              : figure == "blocked" ? "median"
                                    : "mean",
              figure);
}

std::string method_sentence(const CompareReport& report) {
  const CompareConfig& config = report.config;
  if (!config.metric) return "";
  if (report.live) {
    return strf("{}, over {} a side, in turns, in {} of processes and {}. The threshold is {:g}%.",
                figure_phrase(config.compared, *config.metric),
                count_of(report.live->frames, "frame"),
                count_of(static_cast<std::uint64_t>(std::max(report.new_runs, 0)), "pair"),
                format_duration(report.live->elapsed_us), config.threshold_percent);
  }
  return strf("{}, over {} against {}. The threshold is {:g}%.",
              figure_phrase(config.compared, *config.metric),
              count_of(static_cast<std::uint64_t>(std::max(report.new_runs, 0)), "run"),
              report.base_runs, config.threshold_percent);
}

std::string source_sentence(const CompareReport& report) {
  const CompareConfig& config = report.config;
  if (!report.live) {
    return strf("{} against {}: {} reports{}.", config.now, config.base, config.compared,
                report.machine.gpu ? ", the new one from " + machine_phrase(report.machine) : "");
  }
  const auto side = [](const std::string& command, const std::optional<std::string>& end) {
    return strf("'{}'{}", command, end ? ", held at " + *end + "," : "");
  };
  return strf("{} against {} on {}.", side(config.now, report.live->new_frame_end),
              side(config.base, report.live->base_frame_end), machine_phrase(report.machine));
}

}  // namespace

std::string difference_phrase(const Difference& difference) {
  return strf("{}: {}, now {}", difference.what, difference.base, difference.now);
}

std::string row_sentence(const CompareRow& row) {
  std::vector<std::string> parts;
  if (row.change_percent && row.low_percent) {
    parts.push_back(strf("{} to {}, {} ({})", time_or_dash(row.base_us), time_or_dash(row.new_us),
                         format_change(row.change_percent->value), interval_of(row)));
  }
  if (row.base_us && row.new_us && !row.change_percent && !row.note.empty())
    parts.push_back(strf("{} to {}", time_or_dash(row.base_us), time_or_dash(row.new_us)));
  if (!row.note.empty()) parts.push_back(row.note);
  if (row.runs_needed) parts.push_back(strf("{} runs on each side would decide", *row.runs_needed));
  if (row.base_id && !starts_with(row.id, *row.base_id + " "))
    parts.push_back("it was " + *row.base_id);
  return name_of(row.verdict) + (parts.empty() ? "" : ": " + join(parts, "; "));
}

std::vector<const CompareRow*> rows_that_matter(const CompareReport& report, std::size_t most) {
  std::vector<const CompareRow*> rows = pointers_to(report.results);
  if (rows.size() <= most) return rows;
  sort_by(rows, [](const CompareRow* row) {
    const int weight = row->verdict == Verdict::Skipped ? -1 : static_cast<int>(row->verdict);
    return std::make_pair(-weight, row->change_percent ? -std::abs(row->change_percent->value) : 0);
  });
  rows.resize(most);
  std::sort(rows.begin(), rows.end());
  return rows;
}

void write_compare(Page& page, const CompareReport& report) {
  const CompareConfig& config = report.config;
  if (report.gate == Gate::NotComparable) {
    write_differences(page, report, true,
                      "NOT COMPARABLE. --force compares them in spite of this:");
  } else {
    const char* word = report.gate == Gate::Pass   ? "PASS"
                       : report.gate == Gate::Fail ? "FAIL"
                                                   : "INCONCLUSIVE";
    page.paragraph(strf("{}: {}.", word, verdict_tally(report)),
                   report.gate == Gate::Fail ? Tone::Bad : Tone::Strong);
    page.gap();
    write_reasons(page, report);
    write_runs_advice(page, report);
    write_differences(page, report, true, "Compared by --force, in spite of this:");
    page.charts();
    write_rows(page, report);
    write_changed_lines(page, report);
    page.paragraph(method_sentence(report));
    if (config.compared == "sweep") {
      page.paragraph(
          "A size that its own runs cannot decide is skipped, and left to the row for all sizes.");
    }
    page.gap();
  }
  write_differences(page, report, false, "Changed between the reports:");
  write_findings(page, report.findings);
  page.paragraph(source_sentence(report));
}

}  // namespace jx
