#include "render/check_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "render/envelope_text.hpp"

namespace jx {
namespace {

void write_hazard(Page& page, const CheckRow& row) {
  const bool certain = row.certainty == Certainty::Certain;
  const std::string times = row.count > 1 ? strf(" ({})", count_of(row.count, "time")) : "";
  page.paragraph(
      strf("{}{}   {}{}", certain ? "" : "possible ", row.finding, place_name(row.place), times),
      certain ? Tone::Bad : Tone::Strong);
  if (!row.place.text.empty()) page.paragraph(row.place.text, Tone::Plain, 4);
  page.paragraph(row.message, Tone::Plain, 2);
  page.paragraph(row.advice, Tone::Plain, 2);
  page.gap();
}

std::string tally(const CheckReport& report) {
  const auto certain = static_cast<std::size_t>(
      std::count_if(report.results.begin(), report.results.end(),
                    [](const CheckRow& row) { return row.certainty == Certainty::Certain; }));
  const std::size_t possible = report.results.size() - certain;
  if (report.results.empty()) {
    return report.findings.empty() ? "No hazard found." : "No hazard found in what was checked.";
  }
  if (certain == 0) return count_of(possible, "possible hazard") + ", and no certain one.";
  return count_of(certain, "certain hazard") +
         (possible > 0 ? strf(" and {} possible.", possible) : ".");
}

}  // namespace

void write_check(Page& page, const CheckReport& report) {
  for (const CheckRow& row : report.results) write_hazard(page, row);
  write_findings(page, report.findings);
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
  page.paragraph(
      strf("Run on {}.{}", machine_phrase(report.machine),
           target ? strf(" Managed memory is judged by the rules for {}.", name_of(*target)) : ""));
}

}  // namespace jx
