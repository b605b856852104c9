#include "base/format.hpp"
#include "base/text.hpp"
#include "output/comparison/metric.hpp"
#include "output/comparison/rows.hpp"

namespace jx {
namespace {

bool went_wrong(const ScenarioRow* row) {
  if (row == nullptr) return false;
  const bool should_hold = row->role == Role::Fix || row->role == Role::Control;
  // A script may expect its fix to fail on some device, and says so by what it predicts.
  return row->as_expected == false || row->outcome == Outcome::Failed ||
         (should_hold && row->outcome == Outcome::Reproduced && row->predicted.empty());
}

bool took_part(const ScenarioRow* row) {
  return row != nullptr && row->outcome != Outcome::Unsupported;
}

std::string state_of(const ScenarioRow* row) {
  if (row == nullptr) return "missing";
  if (row->outcome) return name_of(*row->outcome);
  return row->predicted.empty() ? "clean by rule" : join_prose(row->predicted) + " by rule";
}

bool fix_broke(const RowPair<ScenarioRow>& pair) {
  return pair.base != nullptr && pair.now != nullptr && pair.now->role == Role::Fix &&
         ((pair.now->outcome == Outcome::Reproduced && pair.base->outcome != Outcome::Reproduced) ||
          (pair.base->predicted.empty() && !pair.now->predicted.empty()));
}

Verdict variant_verdict(const RowPair<ScenarioRow>& pair) {
  if (!took_part(pair.now)) return took_part(pair.base) ? Verdict::Vanished : Verdict::Skipped;
  if (fix_broke(pair)) return Verdict::Fails;
  if (went_wrong(pair.now)) return went_wrong(pair.base) ? Verdict::Skipped : Verdict::Fails;
  if (went_wrong(pair.base)) return Verdict::Fixed;
  // A race that shows in one report and not in the other is luck.
  return took_part(pair.base) ? Verdict::Same : Verdict::Added;
}

}  // namespace

void compare_rows(const ScenarioReport& base, const ScenarioReport& now, CompareReport& out) {
  refuse_metric(out.config);
  for (const ScenarioAction action : {base.config.action, now.config.action}) {
    if (action == ScenarioAction::Run || action == ScenarioAction::Explain) continue;
    throw InputError(strf("a report of 'scenario {}' has no outcomes to compare", name_of(action)));
  }
  if (base.results.empty())
    out.differences.push_back({"variants", "0", std::to_string(now.results.size()), true});
  for (const RowPair<ScenarioRow>& pair : pair_by_id(base.results, now.results)) {
    CompareRow row{pair.id(), variant_verdict(pair), state_of(pair.now)};
    if (state_of(pair.base) != row.note) {
      row.note = strf("was {}, now {}", state_of(pair.base), row.note);
    }
    if (row.verdict == Verdict::Fails && !pair.now->evidence.empty()) {
      row.note += ". " + join(pair.now->evidence, " ");
    } else if (went_wrong(pair.now)) {
      row.note += ", which its script does not expect";
    }
    out.results.push_back(row);
  }
}

}  // namespace jx
