#include "output/render/html.hpp"

#include <map>

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/text.hpp"
#include "output/render/charts.hpp"
#include "output/render/frames.hpp"
#include "output/render/html_blocks.hpp"
#include "output/render/html_style.hpp"
#include "output/render/report_text.hpp"
#include "output/render/side_by_side.hpp"
#include "output/render/xml.hpp"

namespace jx {
namespace {

constexpr const char* kConsumedTitle = "From logits ready until the CPU has consumed the mask";

template <class Row>
Distribution distribution_of(const std::string& name, const Row& row) {
  Distribution distribution{name, {}};
  for (const auto& run : row.runs) distribution.runs_us.push_back(run.samples_us);
  return distribution;
}

std::string charts_of(const BenchReport& report) {
  std::string html;
  if (const BenchRow* row = attributed_row(report.results)) {
    html = lanes_chart(lanes_of_row(*row),
                       "The median frame, with " + row_label(*row, report.results)) +
           stage_chart(*row);
  }
  std::vector<Distribution> all;
  for (const BenchRow* row : by_rank(report.results)) {
    all.push_back(distribution_of(row_label(*row, report.results), *row));
  }
  return html + distribution_chart(all, kConsumedTitle);
}

std::string charts_of(const TraceReport& report) {
  constexpr std::size_t kMostLines = 8;
  std::vector<Distribution> all;
  for (const LineTotals& line : report.results) {
    if (line.calls > 0 && all.size() < kMostLines) all.push_back(distribution_of(line.id, line));
  }
  constexpr std::size_t kMostLoops = 4;
  std::string html;
  for (std::size_t i = 0; i < std::min(report.loops.size(), kMostLoops); ++i)
    html += loop_charts(report.loops[i], report.loops.size() > 1);
  const Lanes* frame = median_frame_of(report);
  if (report.loops.empty() && frame != nullptr) html = lanes_chart(*frame, "The median frame");
  return html + line_chart(report) + distribution_chart(all, "How long each call blocks");
}

std::string charts_of(const SweepReport& report) {
  return sweep_charts(report);
}

std::string charts_of(const CompareReport& report) {
  return change_chart(report);
}

/// Words do well enough for the other kinds.
template <class Kind>
std::string charts_of(const Kind& /*report*/) {
  return "";
}

/// Each strategy's distribution on every board, one under the other.
std::string fleet_chart(const std::vector<const Shown*>& group) {
  std::vector<std::pair<std::size_t, Distribution>> placed;
  std::map<std::string, std::size_t> places;
  for (const Shown* shown : group) {
    const auto* bench = std::get_if<BenchReport>(&shown->report);
    if (bench == nullptr) return "";
    for (const BenchRow* row : by_rank(bench->results)) {
      const std::size_t place = places.emplace(row->id, places.size()).first->second;
      placed.emplace_back(
          place, distribution_of(shown->label + ": " + row_label(*row, bench->results), *row));
    }
  }
  sort_by(placed, [](const auto& entry) { return entry.first; });
  std::vector<Distribution> all;
  all.reserve(placed.size());
  for (auto& entry : placed) all.push_back(std::move(entry.second));
  return distribution_chart(all, kConsumedTitle);
}

std::string body_of(const std::vector<Shown>& reports) {
  std::string html;
  for (const std::vector<const Shown*>& group : by_kind(reports)) {
    if (group.size() < 2) continue;
    Page page;
    write_side_by_side(page, group, false);
    html += html_of_page(page, fleet_chart(group));
  }
  for (const Shown& shown : reports) {
    if (reports.size() > 1) html += "<h2>" + xml_text(shown.label) + "</h2>\n";
    Page page;
    write_report(page, shown.report);
    html += html_of_page(page,
                         std::visit([](const auto& one) { return charts_of(one); }, shown.report));
  }
  return html;
}

}  // namespace

std::string html_of(const std::vector<Shown>& reports) {
  const std::string title =
      xml_text(reports.size() == 1 ? strf("jetson-xfer {}: {}", kind_of(reports.front().report),
                                          reports.front().label)
                                   : "jetson-xfer: " + count_of(reports.size(), "report"));
  return strf(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
</head>
<body>{2}<main>
<h1>{0}</h1>
{3}</main>
</body>
</html>
)",
              title, kStyleSheet, kPatterns, body_of(reports));
}

}  // namespace jx
