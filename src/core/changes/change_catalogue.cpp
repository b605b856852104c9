#include "core/changes/change_catalogue.hpp"

#include "base/text.hpp"

namespace jx {

const ChangeWording& ChangeEntry::wording(const std::string& variant) const {
  for (const ChangeWording& one : wordings) {
    if (one.variant == variant) return one;
  }
  throw std::logic_error(strf("the change {} has no variant '{}'", id, variant));
}

const std::vector<ChangeEntry>& change_catalogue() {
  static const std::vector<ChangeEntry> entries = {
#define JX_CHANGE(symbol, id, is_what_if, manual, ...) {id, is_what_if, manual, {__VA_ARGS__}},
#define JX_REMARK(...)
#include "core/changes/change_table.inc"
  };
  return entries;
}

const ChangeEntry& entry_of(ChangeId id) {
  return change_catalogue().at(static_cast<std::size_t>(id));
}

std::string word_remark(Remark remark, const std::string& subject) {
  static const std::vector<const char*> texts = {
#define JX_CHANGE(...)
#define JX_REMARK(symbol, text) text,
#include "core/changes/change_table.inc"
  };
  return format_packed(texts.at(static_cast<std::size_t>(remark)), fmt::make_format_args(subject));
}

std::vector<std::string> example_of(const ChangeWording& wording, Framework framework) {
  const char* example = text_for(framework, wording.examples);
  return example != nullptr ? split(example, '\n') : std::vector<std::string>();
}

std::string changes_section() {
  std::string section =
      "\n## Changes\n\n`trace` [predicts the rate](predictions.md) that each of these would "
      "give.\n\n"
      "| Id | Offered when, and what is replayed |\n|---|---|\n";
  for (const ChangeEntry& entry : change_catalogue())
    section += strf("| `{}` | {} |\n", entry.id, entry.manual);
  return section;
}

}  // namespace jx
