#include "output/render/sweep_text.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "output/render/envelope_text.hpp"

namespace jx {
namespace {

const SweepCurve* find_curve(const SweepReport& report, const std::string& strategy,
                             SweepMode mode) {
  for (const SweepCurve& curve : report.curves) {
    if (curve.strategy == strategy && curve.mode == mode) return &curve;
  }
  return nullptr;
}

Table curve_table(const SweepReport& report, Direction direction) {
  const bool to_host = direction == Direction::ToHost;
  Table table{{capitalised(mode_phrase({direction, false})), "Fixed cost", "Peak GB/s", "at",
               to_host ? "Read too: fixed cost" : "Written too: fixed cost", "Peak GB/s", "at"}};
  for (const std::string& strategy : report.config.strategies) {
    std::vector<std::string> cells = {strategy};
    for (const bool cpu_reads : {false, true}) {
      const SweepCurve* curve = find_curve(report, strategy, {direction, cpu_reads});
      if (curve == nullptr) break;
      cells.push_back(curve->fixed_us ? format_duration(*curve->fixed_us) : "-");
      cells.push_back(strf("{:.2f}", curve->peak_gb_per_s));
      cells.push_back(size_phrase(curve->peak_bytes));
    }
    if (cells.size() > 1) table.rows.push_back({cells});
  }
  return table;
}

std::string latency_cell(const SweepRow& row) {
  if (row.latency_us) return format_duration(*row.latency_us);
  if (row.status == RowStatus::Failed) return "failed";
  return row.status == RowStatus::WrongData ? "wrong" : "-";
}

Table latency_table(const SweepReport& report, SweepMode mode) {
  Table table{{"Size"}, 0};
  for (const std::string& strategy : report.config.strategies) {
    if (find_curve(report, strategy, mode) != nullptr) table.headings.push_back(strategy);
  }
  std::map<std::uint64_t, std::vector<std::string>> cells;
  for (const SweepRow& row : report.results) {
    const auto column = std::find(table.headings.begin() + 1, table.headings.end(), row.strategy);
    if (!(row.mode == mode) || column == table.headings.end()) continue;
    std::vector<std::string>& line = cells[row.bytes];
    line.resize(table.headings.size(), "-");
    line[0] = size_phrase(row.bytes);
    line[static_cast<std::size_t>(column - table.headings.begin())] = latency_cell(row);
  }
  for (const auto& size : cells) table.rows.push_back({size.second});
  return table;
}

/// Writes each cause once, with the strategies that it kept out and the first size affected.
void write_unsupported(Page& page, const SweepReport& report) {
  std::map<std::pair<std::string, std::uint64_t>, std::vector<std::string>> causes;
  std::set<std::pair<std::string, std::string>> seen;
  for (const SweepRow& row : report.results) {
    if (row.status != RowStatus::Unsupported || !row.reason) continue;
    if (seen.insert({row.strategy, *row.reason}).second) {
      causes[{*row.reason, row.bytes}].push_back(row.strategy);
    }
  }
  for (const auto& cause : causes) {
    const bool always = cause.first.second == report.results.front().bytes;
    page.paragraph(strf("Left out{}: {}; {}.",
                        always ? "" : " from " + size_phrase(cause.first.second),
                        join_prose(cause.second), cause.first.first));
  }
}

std::string sweep_effort(const SweepReport& report) {
  std::size_t runs = 0;
  std::uint64_t transfers = 0;
  for (const SweepRow& row : report.results) {
    runs = std::max(runs, row.runs.size());
    for (const SweepRun& run : row.runs)
      transfers += row.mode.cpu_reads ? 0 : run.samples_us.size();
  }
  return strf("{} waits. {}, {} timed and verified.", capitalised(name_of(report.config.wait)),
              count_of(runs, "run"), count_of(transfers, "transfer"));
}

}  // namespace

void write_sweep(Page& page, const SweepReport& report) {
  if (!report.complete) {
    page.paragraph("Incomplete: this sweep ended before all its runs were done.", Tone::Bad);
    page.gap();
  }
  write_findings(page, report.findings);
  for (const Direction direction : report.config.directions) {
    const Table table = curve_table(report, direction);
    if (!table.rows.empty()) page.table(table);
    page.gap();
  }
  for (const SweepMode mode : modes_of(report.config)) {
    const Table table = latency_table(report, mode);
    if (table.rows.empty()) continue;
    page.paragraph(strf("Median latency {}", mode_phrase(mode)), Tone::Strong);
    page.table(table);
    page.gap();
  }
  write_unsupported(page, report);
  page.paragraph(strf("Measured on {}.", machine_phrase(report.machine)));
  page.paragraph(sweep_effort(report));
}

}  // namespace jx
