#include <set>

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/text.hpp"
#include "core/model/catalogue.hpp"
#include "output/comparison/metric.hpp"
#include "output/comparison/rows.hpp"

namespace jx {
namespace {

std::vector<const CheckRow*> hazards_in_source_order(const CheckReport& report) {
  std::vector<const CheckRow*> rows = pointers_to(report.results);
  sort_by(rows,
          [](const CheckRow* row) { return std::make_pair(row->place.line, row->other.line); });
  return rows;
}

std::string scope_of(const Place& place) {
  return strf("{}\n{}\n", place.file.value_or(place.module), place.function);
}

std::vector<RowPair<CheckRow>> pair_hazards(const CheckReport& base, const CheckReport& now) {
  const auto code = [](const CheckRow& row) {
    return strf("{}\n{}\n{}", row.finding, code_of(row.place.text), code_of(row.other.text));
  };
  const auto scope = [](const CheckRow& row) { return scope_of(row.place) + scope_of(row.other); };
  // A hazard stays the same after an edit to one of its two lines, and is new once both change.
  const auto one_end = [&](Place CheckRow::*end) {
    return [&, end](const CheckRow& row) {
      const std::string text = code_of((row.*end).text);
      return text.empty() ? text : scope(row) + row.finding + "\n" + text;
    };
  };
  // Where one side lacks its source, the two functions are all that there is to go by.
  const auto functions = [&](const CheckRow& row) { return scope(row) + row.finding; };
  std::set<std::string> lack_text;
  for (const CheckReport* report : {&base, &now}) {
    for (const CheckRow& row : report->results) {
      if (row.place.text.empty() && row.other.text.empty()) lack_text.insert(functions(row));
    }
  }
  return Pairing<CheckRow>(hazards_in_source_order(base), hazards_in_source_order(now))
      .by([&](const CheckRow& row) { return scope(row) + code(row); })
      .by([&](const CheckRow& row) { return row.place.text.empty() ? "" : code(row); })
      .by(one_end(&CheckRow::place))
      .by(one_end(&CheckRow::other))
      .by([&](const CheckRow& row) {
        return lack_text.count(functions(row)) != 0 ? functions(row) : "";
      })
      .pairs();
}

CompareRow judge_hazard(const RowPair<CheckRow>& pair) {
  if (pair.now == nullptr) return gone_row(pair.id(), Verdict::Fixed);
  CompareRow row{pair.id()};
  if (pair.base != nullptr && pair.base->id != row.id) row.base_id = pair.base->id;
  if (pair.base != nullptr && pair.base->certainty >= pair.now->certainty) return row;
  // As for `check` itself, a hazard that is only possible is no verdict.
  const bool certain = pair.now->certainty == Certainty::Certain;
  row.verdict = certain ? Verdict::NewHazard : Verdict::Inconclusive;
  const char* lead = !certain               ? "A new hazard is possible. "
                     : pair.base != nullptr ? "It was only possible, and is now certain. "
                                            : "";
  const std::string& text = pair.now->place.text;
  row.note = trim(strf("{}{} {} {}", lead, text.empty() ? "It" : "'" + text + "'",
                       pair.now->message, pair.now->advice));
  return row;
}

}  // namespace

void compare_rows(const CheckReport& base, const CheckReport& now, CompareReport& out) {
  refuse_metric(out.config);
  if (base.watched.processes == 0 || now.watched.processes == 0) {
    out.differences.push_back({"processes watched", std::to_string(base.watched.processes),
                               std::to_string(now.watched.processes), true});
  }
  const Finding* failure = failure_in(now.findings);
  if (failure != nullptr && failure_in(base.findings) == nullptr) {
    out.results.push_back({"the program", Verdict::Fails, failure->message});
  }
  for (const RowPair<CheckRow>& pair : pair_hazards(base, now)) {
    out.results.push_back(judge_hazard(pair));
  }
  for (const RowPair<Gap>& gap : pair_by_id(base.not_checked, now.not_checked)) {
    if (gap.base != nullptr) continue;
    out.findings.push_back(caution("newly-unchecked", "No longer checked: " + gap.now->message));
  }
}

}  // namespace jx
