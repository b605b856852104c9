// bench and sweep, whose rows are our own measurements.

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/stats/summary.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/comparison/metric.hpp"
#include "output/comparison/rows.hpp"
#include "output/comparison/series.hpp"
#include "output/comparison/timing.hpp"

namespace jx {
namespace {

template <class Row>
bool is_ok(const Row* row) {
  return row != nullptr && row->status == RowStatus::Ok;
}

template <class Row>
bool is_bad(const Row* row) {
  return row != nullptr && !is_ok(row) && row->status != RowStatus::Unsupported &&
         row->status != RowStatus::NotMeasured;
}

template <class Row>
std::string status_phrase(const Row* row) {
  if (row == nullptr) return "the new report does not have it";
  return name_of(row->status) + (row->reason ? ": " + *row->reason : "");
}

/// Judges a pair that was not measured on both sides.
template <class Row>
CompareRow judge_status(const RowPair<Row>& pair) {
  if (is_ok(pair.now)) return {pair.id(), is_bad(pair.base) ? Verdict::Fixed : Verdict::Added};
  const std::string note = status_phrase(pair.now);
  if (is_bad(pair.now) && is_bad(pair.base)) return {pair.id(), Verdict::Skipped, "still " + note};
  if (is_bad(pair.now)) return {pair.id(), Verdict::Fails, note};
  if (!is_ok(pair.base)) return {pair.id(), Verdict::Skipped, note};
  // What else held memory at the time says nothing of the change.
  const bool lacked_memory =
      pair.now != nullptr && starts_with(pair.now->reason.value_or(""), kLackedMemory);
  return {pair.id(), lacked_memory ? Verdict::Inconclusive : Verdict::Vanished, note};
}

/// For each run, the geometric mean over the rows.
Timing pooled_timing(const std::vector<Timing>& rows) {
  const auto pool = [&](std::vector<double> Timing::*side) {
    std::size_t runs = (rows.front().*side).size();
    for (const Timing& row : rows) runs = std::min(runs, (row.*side).size());
    std::vector<double> pooled_us(runs);
    for (std::size_t run = 0; run < runs; ++run) {
      pooled_us[run] = std::exp(mean(gather(rows, [&](const Timing& row) {
        return std::log(std::max((row.*side)[run], row.least_us / 100));
      })));
    }
    return pooled_us;
  };
  return {pool(&Timing::base_us), pool(&Timing::new_us)};
}

// Hundreds of rows never all pass on a few runs, so the sizes of a sweep's curve pass together.
// Each can still fail by itself.

std::string curve_of(const SweepRow& row) {
  return strf("{}/{}/all{}", row.strategy, name_of(row.mode.direction),
              row.mode.cpu_reads ? "/cpu" : "");
}

std::string curve_of(const BenchRow& /*row*/) {
  return "";
}

/// Among hundreds of rows such a slowdown may be chance, and yet the row must not pass.
bool is_far_slower(const CompareRow& row, const CompareConfig& config) {
  return row.low_percent && row.low_percent->value > 5 * config.threshold_percent;
}

/// `timing_of` takes a pair that was measured on both sides.
template <class Row, class TimingOf>
void compare_measured(const std::vector<Row>& base, const std::vector<Row>& now, TimingOf timing_of,
                      CompareReport& out) {
  const std::vector<RowPair<Row>> pairs = pair_by_id(base, now);
  const auto is_timed = [](const RowPair<Row>& pair) {
    return is_ok(pair.base) && is_ok(pair.now);
  };
  std::vector<Timing> timings;
  std::map<std::string, std::vector<Timing>> curves;
  for (const RowPair<Row>& pair : pairs) {
    if (!is_timed(pair)) continue;
    timings.push_back(timing_of(pair));
    curves[curve_of(*pair.now)].push_back(timings.back());
  }
  for (auto curve = curves.begin(); curve != curves.end();) {
    const bool pools = !curve->first.empty() && curve->second.size() > 1;
    if (pools) timings.push_back(pooled_timing(curve->second));
    curve = pools ? std::next(curve) : curves.erase(curve);
  }
  const TimeJudge judge(timings, out.config.threshold_percent);
  auto timing = timings.begin();
  for (const RowPair<Row>& pair : pairs) {
    CompareRow& row =
        out.results.emplace_back(is_timed(pair) ? CompareRow{pair.id()} : judge_status(pair));
    if (!is_timed(pair)) continue;
    out.base_runs = std::max(out.base_runs, static_cast<int>(timing->base_us.size()));
    out.new_runs = std::max(out.new_runs, static_cast<int>(timing->new_us.size()));
    const bool is_suspect = judge.judge(*timing++, row) || is_far_slower(row, out.config);
    if (row.verdict == Verdict::Inconclusive && !is_suspect &&
        curves.count(curve_of(*pair.now)) != 0) {
      row.verdict = Verdict::Skipped;
      row.note.clear();
      row.runs_needed.reset();
    }
  }
  for (const auto& curve : curves)
    judge.judge(*timing++, out.results.emplace_back(CompareRow{curve.first}));
  const auto measured = [](const std::vector<Row>& rows) {
    return std::count_if(rows.begin(), rows.end(), [](const Row& row) { return is_ok(&row); });
  };
  if (measured(base) == 0) {
    out.differences.push_back({"rows measured", "0", std::to_string(measured(now)), true});
  }
}

std::vector<double> samples_of(const BenchRow& row, const RowRun& run, const std::string& figure) {
  if (figure == "consumed") return run.samples_us;
  if (figure == "delivered") return run.delivered_us;
  if (figure == "frame") return run.frame_us;
  if (figure == "wait") return run.wait_us;
  if (row.crossing != Crossing::StagedCopy) {
    return figure == "transfer" ? run.transfer_us : run.overhead_us;
  }
  // Events cannot tell staging from transfer, so only the sum means anything.
  std::vector<double> both(std::min(run.transfer_us.size(), run.overhead_us.size()));
  for (std::size_t i = 0; i < both.size(); ++i) both[i] = run.transfer_us[i] + run.overhead_us[i];
  return both;
}

std::vector<double> samples_of(const SweepRow& /*row*/, const SweepRun& run,
                               const std::string& /*figure*/) {
  return run.samples_us;
}

template <class Row>
std::vector<double> run_values(const Row& row, const Metric& metric, double less_us = 0) {
  std::vector<double> values;
  for (const auto& run : row.runs) {
    const std::vector<double> samples = samples_of(row, run, metric.figure);
    if (!samples.empty()) values.push_back(std::max(0.0, metric.of(samples) - less_us));
  }
  return values;
}

template <class Row>
std::vector<Series> measured_series(const std::vector<Row>& rows, const Metric& metric) {
  std::vector<Series> all;
  for (const Row& row : rows) {
    if (is_ok(&row)) all.push_back({row.id, run_values(row, metric)});
  }
  return all;
}

/// Two calibrations of one --inference give networks a few percent apart, which is no change.
double calibration_gap_us(const BenchConfig& base, const BenchConfig& now, const Metric& metric) {
  if (metric.figure != "frame" && metric.figure != "wait") return 0;
  if (!base.network || !now.network || base.inference_us != now.inference_us) return 0;
  const NetworkSize& a = base.network->size;
  const NetworkSize& b = now.network->size;
  if (a.channels == b.channels && a.layers == b.layers) return 0;
  return now.network->measured_us - base.network->measured_us;
}

}  // namespace

void compare_rows(const BenchReport& base, const BenchReport& now, CompareReport& out) {
  const Metric metric =
      choose_metric(out.config, {"consumed", "delivered", "frame", "wait", "transfer", "overhead"});
  const double gap_us = calibration_gap_us(base.config, now.config, metric);
  if (gap_us != 0) {
    out.findings.push_back(caution(
        "calibration-removed",
        strf("The new stand-in network was calibrated {} {}, which is taken out of the new times.",
             format_duration(std::abs(gap_us)), gap_us > 0 ? "longer" : "shorter")));
  }
  const auto timing_of = [&](const RowPair<BenchRow>& pair) {
    return Timing{run_values(*pair.base, metric), run_values(*pair.now, metric, gap_us)};
  };
  compare_measured(base.results, now.results, timing_of, out);
}

void compare_rows(const SweepReport& base, const SweepReport& now, CompareReport& out) {
  const Metric metric = choose_metric(out.config, {"latency"});
  const auto timing_of = [&](const RowPair<SweepRow>& pair) {
    return Timing{run_values(*pair.base, metric), run_values(*pair.now, metric)};
  };
  compare_measured(base.results, now.results, timing_of, out);
}

std::vector<Series> series_of(const BenchReport& report) {
  return measured_series(report.results, {"consumed", false});
}

std::vector<Series> series_of(const SweepReport& report) {
  return measured_series(report.results, {"latency", false});
}

}  // namespace jx
