#include "output/render/check_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "output/render/envelope_text.hpp"

namespace jx {
namespace {

void write_hazard(Page& page, const CheckRow& row) {
  const bool certain = row.certainty == Certainty::Certain;
  const Tone tone = certain ? Tone::Bad : Tone::Strong;
  const std::string head =
      strf("{}{}   {}", certain ? "" : "possible ", row.finding, place_name(row.place));
  const std::string whole = head + "   " + row.place.text;
  const bool fits = columns(printable(whole)) <= kPageColumns;
  page.line(fits ? whole : head, tone);
  if (!fits) page.paragraph(row.place.text, Tone::Plain, 4);
  if (row.place.generated) page.paragraph("compiled to: " + *row.place.generated, Tone::Plain, 4);
  page.paragraph(
      row.message + (row.count > 1 ? strf(" Seen {}.", count_of(row.count, "time")) : ""),
      Tone::Plain, 2);
  page.paragraph(row.advice, Tone::Plain, 2);
  page.gap();
}

/// Each row is among the findings too.
std::vector<Finding> about_the_run(const CheckReport& report) {
  std::vector<Finding> findings;
  for (const Finding& finding : report.findings) {
    const auto is_its_row = [&](const CheckRow& row) { return row.finding == finding.id; };
    if (std::none_of(report.results.begin(), report.results.end(), is_its_row))
      findings.push_back(finding);
  }
  return findings;
}

std::string tally(const CheckReport& report) {
  const auto certain = static_cast<std::size_t>(
      std::count_if(report.results.begin(), report.results.end(),
                    [](const CheckRow& row) { return row.certainty == Certainty::Certain; }));
  const std::size_t possible = report.results.size() - certain;
  if (report.results.empty()) {
    const bool has_gap = std::any_of(report.not_checked.begin(), report.not_checked.end(),
                                     [](const Gap& gap) { return gap.count.has_value(); });
    return report.complete && !has_gap ? "No hazard found."
                                       : "No hazard found in what was checked.";
  }
  if (certain == 0) return count_of(possible, "possible hazard") + ", and no certain one.";
  return count_of(certain, "certain hazard") +
         (possible > 0 ? strf(" and {} possible.", possible) : ".");
}

}  // namespace

void write_check(Page& page, const CheckReport& report) {
  for (const CheckRow& row : report.results) write_hazard(page, row);
  write_findings(page, about_the_run(report));
  const Watched& watched = report.watched;
  if (watched.processes > 0) {
    page.paragraph(
        strf("{} Watched {} that both the CPU and the GPU can reach, {} and {}.", tally(report),
             count_of(watched.buffers, "buffer"), count_of(watched.transfers, "transfer"),
             count_of(watched.kernels, "kernel")),
        Tone::Strong);
  }
  for (const Suppressed& rule : report.suppressed) {
    page.paragraph(strf("Suppressed {}: {}", count_of(rule.rows, "hazard"), rule.rule));
  }
  if (!report.not_checked.empty()) page.paragraph("Not checked:");
  for (const Gap& gap : report.not_checked) page.paragraph(gap.message, Tone::Plain, 2);
  page.gap();
  const auto& target = report.config.target;
  const char* told = report.told_concurrent_managed_access
                         ? ", and the program was told that concurrentManagedAccess is 0"
                         : "";
  page.paragraph(
      strf("Run on {}{}.{}", machine_phrase(report.machine),
           report.config.way == Way::Proxy ? ", through the proxy" : "",
           target ? strf(" Managed memory is judged by the rules for {}{}.", name_of(*target), told)
                  : ""));
}

}  // namespace jx
