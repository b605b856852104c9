#include "output/comparison/timing.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/stats/change.hpp"
#include "base/stats/summary.hpp"
#include "base/units.hpp"
#include "output/report/bench_config.hpp"

namespace jx {
namespace {

/// The chance that any row is called slower when each is exactly at the threshold. With no change
/// at all it is far smaller.
constexpr double kFalseSlower = 0.05;
constexpr double kFalseSame = (1 - kIntervalConfidence) / 2;
constexpr double kWantedPower = 0.8;

/// A board may run each process in one of two modes, and two runs often agree by chance. Below
/// three runs a slowdown must therefore be larger than the gap between such modes.
constexpr double kRunsToSeeModes = 3;

/// Noise above a quiet machine's is other work, which comes and goes over minutes and so moves all
/// of a report's runs together. The scale was fitted to reports from one shared server, and
/// docs/compare.md says how it does on others.
constexpr double kQuietNoise = 0.025;
constexpr double kDriftScale = 0.9;

/// Zero has no logarithm, and a time far below what matters has only noise.
std::vector<double> at_least(const std::vector<double>& values, double floor) {
  return gather(values, [&](double value) { return std::max(value, floor); });
}

/// Says so if a side's runs fall into two tight groups that lie further apart than `limit`.
std::string modes_note(std::vector<double> values, double limit) {
  constexpr std::size_t kFewestRuns = 6;  // fewer often do so by chance
  std::sort(values.begin(), values.end());
  if (values.size() < kFewestRuns || values.front() <= 0) return "";
  for (std::size_t cut = 2; cut + 2 <= values.size(); ++cut) {
    const double gap = std::log(values[cut] / values[cut - 1]);
    if (gap > limit && gap > 0.8 * std::log(values.back() / values.front())) {
      return strf("its runs fall into two groups, near {} and {}", format_duration(values[cut / 2]),
                  format_duration(values[(cut + values.size()) / 2]));
    }
  }
  return "";
}

Change change_of(const Timing& timing) {
  return {at_least(timing.base_us, timing.least_us / 100),
          at_least(timing.new_us, timing.least_us / 100)};
}

/// Whether the figures were enough for an interval.
bool describe_change(const Timing& timing, double threshold_percent, CompareRow& row) {
  if (timing.base_us.empty() || timing.new_us.empty()) {
    row.note = strf("the {} report has no samples of it", timing.base_us.empty() ? "base" : "new");
    return false;
  }
  const Change change = change_of(timing);
  row.base_us = mean(timing.base_us) > 0 ? change.base() : 0;
  row.new_us = mean(timing.new_us) > 0 ? change.now() : 0;
  row.change_percent = Signed{percent_of(change.estimate())};
  if (!change.has_noise()) {
    row.note = "one run cannot show the noise between processes";
    row.runs_needed = BenchConfig().runs;
    return false;
  }
  row.low_percent = Signed{percent_of(change.low())};
  row.high_percent = Signed{percent_of(change.high())};
  row.noise_percent = percent_of(change.noise());
  row.threshold_percent = std::max(threshold_percent, 100 * timing.least_us / change.base());
  return true;
}

}  // namespace

double log_of(double percent) {
  return std::log1p(percent / 100);
}

double percent_of(double log_ratio) {
  return 100 * std::expm1(std::min(log_ratio, 20.0));
}

std::string change_of_rate(const CompareRow& frame) {
  const double base_us = frame.base_us.value();
  const double new_us = frame.new_us.value();
  return strf("the rate {} from {} to {}", new_us > base_us ? "fell" : "rose",
              format_rate(1e6 / base_us), format_rate(1e6 / new_us));
}

TimeJudge::TimeJudge(const std::vector<Timing>& all, double threshold_percent)
    : threshold_percent_(threshold_percent),
      alpha_(kFalseSlower / static_cast<double>(std::max<std::size_t>(all.size(), 1))) {
  std::vector<double> noises;
  for (const Timing& timing : all) {
    // A time this short is noisy on any machine.
    if (timing.base_us.size() < 2 || timing.new_us.size() < 2 ||
        mean(timing.base_us) < 10 * timing.least_us) {
      continue;
    }
    noises.push_back(change_of(timing).noise());
  }
  if (!noises.empty()) machine_noise_ = percentile(noises, 0.75);
}

double TimeJudge::drift(double runs) const {
  // A longer report takes in more of the machine's drift, and shows it as noise.
  const double share = std::min(1.0, BenchConfig().runs / runs);
  return kDriftScale * std::sqrt(share * std::max(0.0, machine_noise_ - kQuietNoise));
}

bool TimeJudge::judge(const Timing& timing, CompareRow& row) const {
  row.verdict = Verdict::Inconclusive;
  if (!describe_change(timing, threshold_percent_, row)) return false;
  const Change change = change_of(timing);
  const auto runs = static_cast<double>(std::min(timing.base_us.size(), timing.new_us.size()));
  const double limit = log_of(*row.threshold_percent);
  const double excess = change.estimate() - limit;
  const bool is_significant = change.chance_above(limit) < alpha_;
  if (is_significant && excess > drift(runs) &&
      (runs >= kRunsToSeeModes || change.estimate() > log_of(kWidestModesPercent))) {
    row.verdict = Verdict::Slower;
    return is_significant;
  }
  if (change.high() < 0 && change.estimate() < -limit) {
    row.verdict = Verdict::Faster;
    return is_significant;
  }

  std::string modes = modes_note(timing.new_us, limit);
  if (modes.empty()) modes = modes_note(timing.base_us, limit);
  // With two modes and few runs, a low estimate mostly says which mode the runs fell in.
  const auto is_down_to_luck = [&](double with_runs) {
    return !modes.empty() && (change.high() - change.low()) * std::sqrt(runs / with_runs) > limit;
  };
  if ((change.high() < limit && !is_down_to_luck(runs)) ||
      percentile(timing.new_us, 1) < timing.least_us) {
    row.verdict = Verdict::Same;
    return is_significant;
  }
  // Two measurements never agree in every run, so equal ones are one measurement.
  if (timing.base_us == timing.new_us) {
    row.verdict = Verdict::Same;
    row.note = "both reports hold the very same runs";
    return is_significant;
  }
  row.runs_needed = fewest_runs(static_cast<int>(runs) + 1, kMaxRuns, [&](int more) {
    if (excess > 0 ? excess <= drift(more) : is_down_to_luck(more)) return false;
    return power_of_test(std::abs(excess), change.noise(), excess > 0 ? alpha_ : kFalseSame,
                         more) >= kWantedPower;
  });
  row.note = is_significant && excess <= drift(runs)
                 ? strf(
                       "processes differ by {:.1f}% here, and a machine that noisy can drift this "
                       "far by itself",
                       percent_of(machine_noise_))
                 : modes;
  return is_significant;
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
      if (!row.noise_percent || row.verdict == Verdict::Skipped) continue;
      all_pass *= power_of_test(log_of(row.threshold_percent.value()), log_of(*row.noise_percent),
                                kFalseSame, runs);
    }
    return all_pass >= 0.95;
  });
}

}  // namespace jx
