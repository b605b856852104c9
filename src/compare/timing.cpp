#include "compare/timing.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/units.hpp"
#include "report/bench_config.hpp"
#include "stats/change.hpp"
#include "stats/summary.hpp"

namespace jx {
namespace {

/// The chance that any row is called slower when each is exactly at the threshold. With no change
/// at all it is far smaller.
constexpr double kFalseSlower = 0.05;
constexpr double kFalseSame = (1 - kIntervalConfidence) / 2;
constexpr double kWantedPower = 0.8;

/// A board may run each process in one of two modes, and two runs often agree by chance. Below
/// three runs a slowdown must therefore be larger than the gap between such modes.
constexpr std::size_t kRunsToSeeModes = 3;
constexpr double kWidestModesPercent = 20;

double log_of(double percent) {
  return std::log1p(percent / 100);
}

/// Bounded, since two wild runs can put the end of an interval beyond any number.
double percent_of(double log_ratio) {
  return 100 * std::expm1(std::min(log_ratio, 20.0));
}

/// Zero has no logarithm, and a time far below what matters has only noise.
std::vector<double> at_least(const std::vector<double>& values, double floor) {
  return gather(values, [&](double value) { return std::max(value, floor); });
}

/// Says so if a side's runs fall into two tight groups that lie further apart than `limit`.
std::string modes_note(std::vector<double> values, double limit) {
  std::sort(values.begin(), values.end());
  for (std::size_t cut = 2; cut + 2 <= values.size(); ++cut) {
    const double gap = std::log(values[cut] / values[cut - 1]);
    if (gap > limit && gap > 0.8 * std::log(values.back() / values.front())) {
      return strf("its runs fall into two groups, near {} and {}", format_duration(values[cut / 2]),
                  format_duration(values[(cut + values.size()) / 2]));
    }
  }
  return "";
}

Verdict verdict_of(const Change& change, double limit, double alpha, std::size_t runs) {
  if (change.chance_above(limit) < alpha &&
      (runs >= kRunsToSeeModes || change.estimate() > log_of(kWidestModesPercent))) {
    return Verdict::Slower;
  }
  if (change.high() >= limit) return Verdict::Inconclusive;
  return change.high() < 0 && change.estimate() < -limit ? Verdict::Faster : Verdict::Same;
}

}  // namespace

void judge_time(const Timing& timing, double threshold_percent, std::size_t rows_tested,
                CompareRow& row) {
  row.verdict = Verdict::Inconclusive;
  if (timing.base_us.empty() || timing.new_us.empty()) {
    row.note = strf("the {} report has no samples of it", timing.base_us.empty() ? "base" : "new");
    return;
  }
  const double floor_us = timing.least_us / 100;
  const std::vector<double> base_us = at_least(timing.base_us, floor_us);
  const std::vector<double> new_us = at_least(timing.new_us, floor_us);
  const Change change(base_us, new_us);
  row.base_us = mean(timing.base_us) > 0 ? change.base() : 0;
  row.new_us = mean(timing.new_us) > 0 ? change.now() : 0;
  row.change_percent = Signed{percent_of(change.estimate())};
  if (!change.has_noise()) {
    row.note = "one run cannot show the noise between processes";
    row.runs_needed = BenchConfig().runs;
    return;
  }
  row.low_percent = Signed{percent_of(change.low())};
  row.high_percent = Signed{percent_of(change.high())};
  row.noise_percent = percent_of(change.noise());
  row.threshold_percent = std::max(threshold_percent, 100 * timing.least_us / change.base());

  const double limit = log_of(*row.threshold_percent);
  const double alpha = kFalseSlower / static_cast<double>(std::max<std::size_t>(rows_tested, 1));
  const std::size_t runs = std::min(base_us.size(), new_us.size());
  row.verdict = verdict_of(change, limit, alpha, runs);

  std::string modes = modes_note(new_us, limit);
  if (modes.empty()) modes = modes_note(base_us, limit);
  // With two modes and few runs, a low estimate mostly says which mode the runs fell in.
  const auto is_down_to_luck = [&](double with_runs) {
    const double half_width = change.high() - change.estimate();
    return !modes.empty() &&
           half_width * std::sqrt(static_cast<double>(runs) / with_runs) > limit / 2;
  };
  if (row.verdict == Verdict::Same && is_down_to_luck(static_cast<double>(runs))) {
    row.verdict = Verdict::Inconclusive;
  }
  if (row.verdict != Verdict::Inconclusive) return;
  // Two measurements never agree in every run, so equal ones are one measurement.
  if (percentile(new_us, 1) < timing.least_us || base_us == new_us) {
    row.verdict = Verdict::Same;
    if (base_us == new_us) row.note = "both reports hold the very same runs";
    return;
  }
  const double distance = change.estimate() - limit;
  row.runs_needed = fewest_runs(static_cast<int>(runs) + 1, kMaxRuns, [&](int more) {
    if (distance > 0) return power_of_test(distance, change.noise(), alpha, more) >= kWantedPower;
    return !is_down_to_luck(more) &&
           power_of_test(-distance, change.noise(), kFalseSame, more) >= kWantedPower;
  });
  row.note = modes;
}

std::optional<int> runs_to_pass(const std::vector<CompareRow>& rows) {
  if (std::none_of(rows.begin(), rows.end(), [](const CompareRow& row) {
        return row.verdict == Verdict::Inconclusive && row.noise_percent;
      })) {
    return std::nullopt;
  }
  return fewest_runs(2, kMaxRuns, [&](int runs) {
    double all_pass = 1;
    for (const CompareRow& row : rows) {
      if (!row.noise_percent) continue;
      all_pass *= power_of_test(log_of(row.threshold_percent.value()), log_of(*row.noise_percent),
                                kFalseSame, runs);
    }
    return all_pass >= 0.95;
  });
}

}  // namespace jx
