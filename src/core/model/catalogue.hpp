#pragma once

#include "base/format.hpp"
#include "core/model/finding.hpp"
#include "core/model/framework.hpp"
#include "core/model/hazard_kind.hpp"

namespace jx {

/// The entries of finding_table.inc. A hazard has the same number here as in HazardKind.
enum class FindingId {
#define JX_HAZARD(symbol, ...) symbol,
#define JX_FINDING(symbol, ...) symbol,
#include "core/model/finding_table.inc"
};

/// What a finding is about: the program's correctness, its speed, the recording or the machine.
enum class Subject { Hazard, Speed, Run, Machine };

struct Wording {
  const char* variant;
  const char* message;
  ByFramework advice = {};         ///< CUDA's serves wherever another's is missing.
  const char* before_advice = "";  ///< These two go with every framework's advice.
  const char* after_advice = "";
};

struct CatalogueEntry {
  const char* id;
  Subject subject;
  Severity severity;
  unsigned symptoms;  ///< A bit for each Symptom that the cause can have in a script's run.
  const char* manual;
  std::vector<Wording> wordings;
};

const std::vector<CatalogueEntry>& catalogue();

/// Null for an id that is not in the catalogue, such as a later release's.
const CatalogueEntry* catalogue_entry(const std::string& id);

/// Which of the catalogue's words to use.
struct Phrase {
  FindingId id;
  const char* variant = "";
  Framework framework = Framework::Cuda;
};

Finding word_finding_packed(const Phrase& phrase, fmt::format_args facts);

/// A measured finding in the catalogue's words. Each fact is a `fact(name, value)`.
template <class... Facts>
Finding word_finding(const Phrase& phrase, const Facts&... facts) {
  return word_finding_packed(phrase, fmt::make_format_args(facts...));
}

template <class Value>
auto fact(const char* name, const Value& value) {
  return fmt::arg(name, value);
}

/// A hazard as `check` or a script describes it. Each leaves empty what it does not know.
struct HazardFacts {
  std::string who;  ///< The later of the two accesses.
  std::string buffer;
  std::string other;  ///< The earlier access.
  std::string detail = {};
  std::string fault = {};

  // A script's fixes name its own streams and steps.
  std::string host_wait = "Synchronise first.";
  std::string stream_wait = {};
  std::string other_stream = {};
  std::string attach = {};
};

/// `variant` is "second" where the attach or the release comes after the work that it races with.
Finding word_hazard(HazardKind kind, const char* variant, Framework framework,
                    const HazardFacts& facts);

/// The manual's page, in Markdown.
std::string findings_page();

/// The finding that says how a traced or checked program failed, or null if it did not.
const Finding* failure_in(const std::vector<Finding>& findings);

}  // namespace jx
