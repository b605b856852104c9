#include "commands/compare/compare.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/stats/change.hpp"
#include "output/comparison/differences.hpp"
#include "output/comparison/rows.hpp"
#include "output/comparison/timing.hpp"
#include "output/report/redacted_report.hpp"

namespace jx {
namespace {

bool is_side_private(const NamedReport& named) {
  return naming(named.name, [&] { return is_private(named.document); });
}

/// A baseline may be from a release that redacted less, so both sides are redacted alike.
template <class Kind>
Kind read_side(const NamedReport& named, bool makes_private) {
  return naming(named.name, [&] {
    auto report = redacted_report(named.document, makes_private).as<Kind>();
    std::set<std::string> ids;
    for (const auto& row : report.results) {
      if (!ids.insert(row.id).second) throw InputError(strf("two rows have the id '{}'", row.id));
    }
    return report;
  });
}

template <class Kind>
void compare_kind(const NamedReport& base_file, const NamedReport& new_file, CompareReport& out) {
  const bool either_is_private = is_side_private(base_file) || is_side_private(new_file);
  const auto base = read_side<Kind>(base_file, either_is_private);
  const auto now = read_side<Kind>(new_file, either_is_private);
  out.machine = now.machine;
  out.differences = differences_between(base, now);
  out.findings = unknown_conditions(base.machine, now.machine);
  if (either_is_private) {
    out.findings.push_back(
        caution("unknown-arguments",
                "A report is private, so the program's arguments may have differed, and lines are "
                "matched by their functions."));
  }
  repeat_warnings(base.findings, "base", out.findings);
  repeat_warnings(now.findings, "new", out.findings);
  compare_rows(base, now, out);
}

Gate gate_of(const CompareReport& report) {
  const auto any = [&](auto holds) {
    return std::any_of(report.results.begin(), report.results.end(),
                       [&](const CompareRow& row) { return holds(row.verdict); });
  };
  if (any(fails_gate)) return Gate::Fail;
  if (!any([](Verdict verdict) { return verdict == Verdict::Inconclusive; })) return Gate::Pass;
  const InconclusivePolicy policy = report.config.inconclusive;
  if (policy == InconclusivePolicy::Fail) return Gate::Fail;
  return policy == InconclusivePolicy::Pass && report.complete ? Gate::Pass : Gate::Inconclusive;
}

}  // namespace

CompareReport compare_reports(const NamedReport& base, const NamedReport& now,
                              const CompareConfig& config) {
  const auto kind_of = [](const NamedReport& report) {
    return naming(report.name, [&] { return report_kind(report.document); });
  };
  const std::string kind = kind_of(base);
  if (kind_of(now) != kind) {
    throw InputError(strf("{} is a '{}' report and {} is a '{}' report; compare two of one kind",
                          base.name, kind, now.name, kind_of(now)));
  }
  CompareReport report;
  report.complete = true;
  report.config = config;
  report.config.compared = kind;
  report.confidence = kIntervalConfidence;
  if (kind == BenchConfig::kKind) {
    compare_kind<BenchReport>(base, now, report);
  } else if (kind == SweepConfig::kKind) {
    compare_kind<SweepReport>(base, now, report);
  } else if (kind == TraceConfig::kKind) {
    compare_kind<TraceReport>(base, now, report);
  } else if (kind == CheckConfig::kKind) {
    compare_kind<CheckReport>(base, now, report);
  } else if (kind == ScenarioConfig::kKind) {
    compare_kind<ScenarioReport>(base, now, report);
  } else {
    throw InputError(
        strf("{} is a '{}' report; bench, sweep, trace, check and scenario reports can be compared",
             base.name, kind));
  }
  decide_gate(report);
  return report;
}

void decide_gate(CompareReport& report) {
  sort_by(report.differences, [](const Difference& difference) { return !difference.blocks; });
  if (!report.config.force && !report.differences.empty() && report.differences.front().blocks) {
    report.results.clear();
    report.findings.clear();
    report.gate = Gate::NotComparable;
    return;
  }
  report.gate = gate_of(report);
  report.runs_to_pass = runs_to_pass(report.results);
}

}  // namespace jx
