#pragma once

#include "output/report/envelope.hpp"

namespace jx {

// docs/report.schema.json says what each key means.

/// What became of one row.
enum class Verdict {
  Same,
  Faster,
  Added,
  Removed,
  Fixed,
  Skipped,
  Inconclusive,
  // The verdicts from here on fail the gate.
  Slower,
  Vanished,
  Fails,
  NewFinding,
  NewHazard,
};

template <>
struct EnumNames<Verdict> {
  static constexpr const char* kWhat = "verdict";
  static std::vector<std::string> names() {
    return {"same",         "faster", "added",    "removed", "fixed",       "skipped",
            "inconclusive", "slower", "vanished", "fails",   "new-finding", "new-hazard"};
  }
};

inline bool fails_gate(Verdict verdict) {
  return verdict >= Verdict::Slower;
}

/// What became of the whole comparison.
enum class Gate { Pass, Fail, Inconclusive, NotComparable };

template <>
struct EnumNames<Gate> {
  static constexpr const char* kWhat = "gate";
  static std::vector<std::string> names() {
    return {"pass", "fail", "inconclusive", "not-comparable"};
  }
};

enum class InconclusivePolicy { NoVerdict, Pass, Fail };

template <>
struct EnumNames<InconclusivePolicy> {
  static constexpr const char* kWhat = "policy";
  static std::vector<std::string> names() { return {"no-verdict", "pass", "fail"}; }
};

struct CompareConfig {
  static constexpr const char* kKind = "compare";

  std::string base;  ///< The two files or commands, named so as to give away no user.
  std::string now;
  std::string compared;  ///< The kind of the two reports.
  double threshold_percent = 5;
  std::optional<std::string> metric;  ///< Empty means the usual metric, or that nothing is timed.
  InconclusivePolicy inconclusive = InconclusivePolicy::NoVerdict;
  bool force = false;
};

/// Something in how the two reports were made that is not the same, or not known to be.
struct Difference {
  std::string what;
  std::string base;
  std::string now;
  bool blocks = false;  ///< The difference makes the reports not comparable.
};

struct CompareRow {
  std::string id;
  Verdict verdict = Verdict::Same;
  std::string note = {};
  std::optional<std::string> base_id = {};  ///< Where an edit has moved the line.

  std::optional<double> base_us = {};
  std::optional<double> new_us = {};
  std::optional<Signed> change_percent = {};
  std::optional<Signed> low_percent = {};
  std::optional<Signed> high_percent = {};
  std::optional<double> noise_percent = {};
  std::optional<double> threshold_percent = {};  ///< A very short time gets a higher threshold.
  std::optional<int> runs_needed = {};

  // A trace's counts are for each frame.
  std::optional<double> base_calls = {};
  std::optional<double> new_calls = {};
  std::optional<double> base_bytes = {};
  std::optional<double> new_bytes = {};
};

/// How a comparison by `--live` went.
struct LiveSummary {
  double elapsed_us = 0;
  double limit_us = 0;
  std::uint64_t frames = 0;  ///< Those that were timed on each side.
  std::optional<std::string> base_frame_end;
  std::optional<std::string> new_frame_end;
};

/// The machine is the new report's, and the findings are warnings about the comparison.
struct CompareReport : Report<CompareConfig, CompareRow> {
  Gate gate = Gate::NotComparable;
  std::vector<Difference> differences;
  double confidence = 0;
  int base_runs = 0;
  int new_runs = 0;
  std::optional<int> runs_to_pass;  ///< The runs that pass an unchanged program 19 times in 20.
  std::optional<LiveSummary> live;
};

Exit exit_for(const CompareReport& report);

void map_json(Json& json, CompareConfig& config);
void map_json(Json& json, Difference& difference);
void map_json(Json& json, CompareRow& row);
void map_json(Json& json, LiveSummary& live);
void map_json(Json& json, CompareReport& report);

}  // namespace jx
