#pragma once

#include "core/model/catalogue.hpp"

namespace jx {

/// The entries of change_table.inc.
enum class ChangeId {
#define JX_CHANGE(symbol, ...) symbol,
#define JX_REMARK(...)
#include "core/changes/change_table.inc"
};

/// What stands in a change's way, or why there is no prediction.
enum class Remark {
#define JX_CHANGE(...)
#define JX_REMARK(symbol, ...) symbol,
#include "core/changes/change_table.inc"
};

struct ChangeWording {
  const char* variant;
  const char* what;
  const char* hazard;
  ByFramework examples = {};
};

struct ChangeEntry {
  const char* id;
  bool is_what_if;  ///< Only the user can tell how to make it.
  const char* manual;
  std::vector<ChangeWording> wordings;

  const ChangeWording& wording(const std::string& variant) const;
};

const std::vector<ChangeEntry>& change_catalogue();
const ChangeEntry& entry_of(ChangeId id);

/// `subject` is the line or the figure that the remark is about, if any.
std::string word_remark(Remark remark, const std::string& subject = "");

/// The lines of the example. Where the framework has none, C++ would be no use in its place.
std::vector<std::string> example_of(const ChangeWording& wording, Framework framework);

/// The end of the manual's page of findings, in Markdown.
std::string changes_section();

}  // namespace jx
