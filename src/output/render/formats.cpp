#include "output/render/formats.hpp"

#include "base/text.hpp"
#include "output/render/csv.hpp"
#include "output/render/history.hpp"
#include "output/render/html.hpp"
#include "output/render/junit.hpp"
#include "output/render/markdown.hpp"
#include "output/render/perfetto.hpp"
#include "output/render/report_text.hpp"
#include "output/render/side_by_side.hpp"

namespace jx {

std::optional<Format> format_of_path(const std::string& path) {
  const std::pair<const char*, Format> endings[] = {
      {".md", Format::Markdown}, {".markdown", Format::Markdown},
      {".html", Format::Html},   {".htm", Format::Html},
      {".csv", Format::Csv},     {".perfetto.json", Format::Perfetto},
      {".xml", Format::Junit},   {".pftrace", Format::Perfetto}};
  for (const auto& ending : endings) {
    if (ends_with(lower(path), ending.first)) return ending.second;
  }
  return std::nullopt;
}

std::string render(const std::vector<Shown>& reports, Format format, bool colour) {
  if (format == Format::Html) return html_of(reports);
  if (format == Format::Csv) return csv_of(reports);
  if (format == Format::Perfetto) {
    std::string text;
    PerfettoWriter writer([&](std::string_view piece) { text += piece; });
    for (const Shown& shown : reports) writer.add_report(shown);
    writer.finish();
    return text;
  }
  if (format == Format::Junit) return junit_of(reports);
  if (is_for_history(format)) return history_entry_of(reports, format);
  Page page(colour);
  for (const std::vector<const Shown*>& group : by_kind(reports)) {
    page.gap();
    if (group.size() > 1) {
      write_side_by_side(page, group, format == Format::Text);
      continue;
    }
    if (reports.size() > 1) page.paragraph(group.front()->label + ":", Tone::Strong);
    write_report(page, group.front()->report);
  }
  return format == Format::Markdown ? markdown_of(page) : page.text();
}

}  // namespace jx
