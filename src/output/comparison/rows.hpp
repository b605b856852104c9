#pragma once

#include <map>

#include "base/sorting.hpp"
#include "output/report/check_report.hpp"
#include "output/report/compare_report.hpp"
#include "output/report/scenario_report.hpp"
#include "output/report/sweep_report.hpp"

namespace jx {

// Each overload adds its rows to `out`, whose configuration is set, and any difference or warning
// that only the rows show. A metric that the reports do not have is an InputError.

void compare_rows(const BenchReport& base, const BenchReport& now, CompareReport& out);
void compare_rows(const SweepReport& base, const SweepReport& now, CompareReport& out);
void compare_rows(const TraceReport& base, const TraceReport& now, CompareReport& out);
void compare_rows(const CheckReport& base, const CheckReport& now, CompareReport& out);
void compare_rows(const ScenarioReport& base, const ScenarioReport& now, CompareReport& out);

inline Finding caution(const char* id, const std::string& message, const std::string& advice = "") {
  return {id, Severity::Warning, Basis::Measured, message, advice};
}

/// A row of one report and its counterpart in the other. Either row may be null.
template <class Row>
struct RowPair {
  const Row* base = nullptr;
  const Row* now = nullptr;

  std::string id() const { return now != nullptr ? now->id : base != nullptr ? base->id : ""; }
};

/// Pairs rows in rounds, each of which looks only at those still alone.
template <class Row>
class Pairing {
 public:
  Pairing(std::vector<const Row*> base, std::vector<const Row*> now) : base_(std::move(base)) {
    for (const Row* row : now) pairs_.push_back({nullptr, row});
  }

  /// Pairs rows with equal keys, in their order where several share one. An empty key matches none.
  template <class Key>
  Pairing& by(Key key_of) {
    std::multimap<std::string, const Row**> waiting;
    for (const Row*& row : base_) {
      if (row != nullptr) waiting.emplace(key_of(*row), &row);
    }
    waiting.erase("");
    for (RowPair<Row>& pair : pairs_) {
      if (pair.base != nullptr) continue;
      const std::string key = key_of(*pair.now);
      const auto first = waiting.lower_bound(key);
      if (first == waiting.end() || first->first != key) continue;
      std::swap(pair.base, *first->second);
      waiting.erase(first);
    }
    return *this;
  }

  /// The new report's rows in their order, and then those that only the base has.
  std::vector<RowPair<Row>> pairs() const {
    std::vector<RowPair<Row>> all = pairs_;
    for (const Row* row : base_) {
      if (row != nullptr) all.push_back({row, nullptr});
    }
    return all;
  }

 private:
  std::vector<const Row*> base_;
  std::vector<RowPair<Row>> pairs_;
};

template <class Row>
std::vector<RowPair<Row>> pair_by_id(const std::vector<Row>& base, const std::vector<Row>& now) {
  return Pairing<Row>(pointers_to(base), pointers_to(now))
      .by([](const Row& row) { return "=" + row.id; })
      .pairs();
}

/// The row for what only the base has. Its line number may be another's by now, so its id says so.
inline CompareRow gone_row(const std::string& id, Verdict verdict) {
  return {id + " (base)", verdict, "", id};
}

/// A source line without its spaces or a comment at its end, which an edit may change freely.
std::string code_of(const std::string& text);

}  // namespace jx
