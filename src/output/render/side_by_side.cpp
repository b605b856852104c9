#include "output/render/side_by_side.hpp"

#include <algorithm>
#include <map>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "core/model/catalogue.hpp"
#include "output/comparison/differences.hpp"
#include "output/render/envelope_text.hpp"

namespace jx {
namespace {

/// What one report has to say in its column.
struct Column {
  const char* heading;  ///< The heading of the rows' names.
  const char* caption;
  std::vector<std::pair<std::string, std::string>> cells = {};
  std::string answer = {};
};

Column column_of(const BenchReport& report) {
  Column column{"Row",
                "The median from logits ready until the CPU has consumed the mask. * is the "
                "fastest, with its ties."};
  for (const BenchRow& row : report.results) {
    column.cells.emplace_back(row.id, !row.ranking
                                          ? name_of(row.status)
                                          : (row.ranking->rank == 1 ? "* " : "") +
                                                format_duration(row.ranking->consumed_us.median));
  }
  const std::vector<const BenchRow*> ranked = by_rank(report.results);
  if (!ranked.empty() && ranked.front()->ranking) {
    column.answer = strf("Fastest: {}, {}.", row_label(*ranked.front(), report.results),
                         format_duration(ranked.front()->ranking->consumed_us.median));
  }
  return column;
}

Column column_of(const SweepReport& report) {
  Column column{"Strategy", "Each strategy's fixed cost and peak rate."};
  for (const SweepCurve& curve : report.curves) {
    column.cells.emplace_back(
        curve.strategy + " " + mode_phrase(curve.mode),
        strf("{}{:.1f} GB/s", curve.fixed_us ? format_duration(*curve.fixed_us) + ", " : "",
             curve.peak_gb_per_s));
  }
  return column;
}

Column column_of(const TraceReport& report) {
  Column column{"Line",
                "How long each line blocks in a median call, and the share that is waiting."};
  for (const RunTotals& run : report.runs) {
    if (run.loop && column.answer.empty()) {
      column.answer = strf("A frame takes {}.", format_duration(run.loop->period_us));
    }
  }
  for (const LineTotals& line : report.results) {
    if (line.calls == 0 || line.blocked_us <= 0) continue;
    column.cells.emplace_back(line.id, strf("{}, {:3.0f}%", format_duration(line.median_us),
                                            100 * line.split.wait_us / line.blocked_us));
  }
  return column;
}

Column column_of(const CheckReport& report) {
  Column column{"Hazard", "Whether each hazard is certain or possible."};
  for (const CheckRow& row : report.results)
    column.cells.emplace_back(row.id, name_of(row.certainty));
  column.answer = report.watched.processes == 0
                      ? "Nothing was checked."
                      : count_of(report.results.size(), "hazard") + " in what was checked.";
  return column;
}

Column column_of(const ScenarioReport& report) {
  Column column{"Variant", "Each variant's outcome. ! is not as its script expects."};
  for (const ScenarioRow& row : report.results) {
    const std::string state = row.outcome             ? name_of(*row.outcome)
                              : !row.as_expected      ? "not run"
                              : row.predicted.empty() ? "clean by rule"
                                                      : join(row.predicted, ", ") + " by rule";
    column.cells.emplace_back(row.id, (row.as_expected == false ? "! " : "") + state);
  }
  return column;
}

Column column_of(const CompareReport& report) {
  Column column{"Row", "Each row's verdict and change."};
  for (const CompareRow& row : report.results) {
    column.cells.emplace_back(
        row.id, name_of(row.verdict) +
                    (row.change_percent ? " " + format_change(row.change_percent->value) : ""));
  }
  column.answer = strf("Gate: {}.", name_of(report.gate));
  return column;
}

Column column_of(const DoctorReport& report) {
  Column column{"Works", "Whether each can be used on that machine."};
  for (const Capability& row : report.results)
    column.cells.emplace_back(row.id, name_of(row.status));
  return column;
}

template <class Config>
std::vector<Difference> workload_differences(const Config& first, const Config& other) {
  if constexpr (std::is_same_v<Config, CompareConfig> || std::is_same_v<Config, DoctorConfig>) {
    return {};
  } else {
    return config_differences(first, other);
  }
}

/// Says what would mislead a reader who took this column to be like the first.
std::string caveats_of(const Shown& shown, const Shown& first) {
  std::string text = is_complete(shown.report) ? "" : " Incomplete.";
  std::visit(
      [&](const auto& report) {
        const auto& like = std::get<std::decay_t<decltype(report)>>(first.report);
        std::vector<std::string> parts;
        for (const Difference& difference : workload_differences(like.config, report.config)) {
          if (difference.blocks) parts.push_back(difference.what + " " + difference.now);
        }
        if (!parts.empty())
          text += strf(" Another workload than {}: {}.", first.label, join(parts, ", "));
        for (const Finding& finding : report.findings) {
          // A hazard's message has no subject, and the table has it anyway.
          const CatalogueEntry* entry = catalogue_entry(finding.id);
          if (finding.severity == Severity::Error &&
              (entry == nullptr || entry->subject != Subject::Hazard))
            text += " " + finding.message;
        }
      },
      shown.report);
  return text;
}

void write_in_parts(Page& page, const Table& whole) {
  constexpr std::size_t kWidestFirstColumn = 50;
  const auto width_of = [&](std::size_t i) {
    std::size_t most = columns(whole.headings[i]);
    for (const TableRow& row : whole.rows) most = std::max(most, columns(row.cells[i]));
    return most + 2;
  };
  const std::size_t room = kPageColumns - std::min(width_of(0), kWidestFirstColumn + 2);
  for (std::size_t from = 1, to = 1; from < whole.headings.size(); from = to) {
    std::size_t used = width_of(to++);
    while (to < whole.headings.size() && (used += width_of(to)) <= room + 2) ++to;
    const auto part_of = [&](const std::vector<std::string>& cells) {
      std::vector<std::string> part = {tail_of(cells[0], kWidestFirstColumn)};
      for (std::size_t i = from; i < to; ++i) part.push_back(cells[i]);
      return part;
    };
    Table table{part_of(whole.headings)};
    for (const TableRow& row : whole.rows) table.rows.push_back({part_of(row.cells)});
    if (from > 1) page.gap();
    page.table(table);
  }
}

}  // namespace

std::vector<std::vector<const Shown*>> by_kind(const std::vector<Shown>& reports) {
  std::vector<std::vector<const Shown*>> groups;
  std::map<std::size_t, std::size_t> places;
  for (const Shown& shown : reports) {
    const auto place = places.emplace(shown.report.index(), groups.size());
    if (place.second) groups.emplace_back();
    groups[place.first->second].push_back(&shown);
  }
  return groups;
}

void write_side_by_side(Page& page, const std::vector<const Shown*>& reports, bool for_terminal) {
  Table legend{{}, 1};
  Table table{{""}};
  std::map<std::string, std::size_t> places;
  std::string caption;
  for (const Shown* shown : reports) {
    const Column column = std::visit([](const auto& one) { return column_of(one); }, shown->report);
    legend.rows.push_back(
        {{shown->label},
         trim(strf("{} On {}.{}", column.answer, machine_phrase(machine_of(shown->report)),
                   caveats_of(*shown, *reports.front())))});
    table.headings.front() = column.heading;
    caption = column.caption;
    for (const auto& cell : column.cells) {
      const auto place = places.emplace(cell.first, table.rows.size());
      if (place.second) {
        table.rows.push_back({std::vector<std::string>(reports.size() + 1, "-")});
        table.rows.back().cells.front() = cell.first;
      }
      table.rows[place.first->second].cells[table.headings.size()] = cell.second;
    }
    table.headings.push_back(shown->label);
  }
  page.table(legend);
  page.gap();
  if (table.rows.empty()) return;
  if (for_terminal) {
    write_in_parts(page, table);
  } else {
    page.table(table);
  }
  page.paragraph(caption);
  page.charts();
}

}  // namespace jx
