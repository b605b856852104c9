#include "output/report/redacted_report.hpp"

#include "base/os/files.hpp"
#include "base/redaction.hpp"
#include "base/text.hpp"
#include "output/report/check_report.hpp"

namespace jx {
namespace {

enum class Quote {
  Source,          ///< It is empty in a private report.
  SourceOrNull,    ///< It is null in a private report.
  PlaceAndSource,  ///< A suppression.
  Label,           ///< A name that the program gave at run time. It is empty in a private report.
};

/// Every key that holds text of the user's, by the end of its path, at any depth.
constexpr std::pair<const char*, Quote> kQuotingKeys[] = {
    {".text", Quote::Source},
    {".other_text", Quote::Source},
    {".code", Quote::Source},
    {".generated", Quote::SourceOrNull},
    {".other_generated", Quote::SourceOrNull},
    {".suppressed.rule", Quote::PlaceAndSource},
    {".range", Quote::Label},
    {".ranges", Quote::Label},
    {".ranges.name", Quote::Label}};

std::optional<std::string> redacted_quote(Quote quote, const std::string& text,
                                          bool makes_private) {
  if (quote == Quote::Label) return makes_private ? "" : redacted_label(text);
  if (quote == Quote::SourceOrNull && makes_private) return std::nullopt;
  const std::size_t start = quote == Quote::PlaceAndSource ? start_of_quoted_source(text) : 0;
  return text.substr(0, start) + (makes_private ? "" : redacted_source(text.substr(start)));
}

}  // namespace

bool quotes_a_program(const Json& report) {
  const std::string kind = report_kind(report);
  return kind == TraceConfig::kKind || kind == CheckConfig::kKind;
}

bool is_private(const Json& report) {
  bool found = false;
  if (quotes_a_program(report)) report.member("config").field_or_default("private", found);
  return found;
}

Json redacted_report(const Json& report, bool makes_private) {
  if (!quotes_a_program(report)) return report;
  auto command = report.member("config").member("command").as<std::vector<std::string>>();
  command = redacted_command(makes_private ? without_arguments(command) : command);
  const Json safe = report.with_texts_changed(
      [&](const std::string& path, const std::string& text) -> std::optional<std::string> {
        for (const auto& key : kQuotingKeys) {
          if (ends_with(path, key.first)) return redacted_quote(key.second, text, makes_private);
        }
        return text;
      });
  Json config = safe.member("config");
  config.field("command", command);
  if (makes_private) config.field("private", makes_private);
  return safe.for_reading();
}

std::vector<std::string> without_arguments(const std::vector<std::string>& command) {
  if (command.empty()) return {};
  return {file_name(command.front())};
}

std::size_t start_of_quoted_source(const std::string& rule) {
  return std::min(rule.size(), rule.find("   ", rule.find_first_of(".:")));
}

}  // namespace jx
