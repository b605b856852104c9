#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/stats/ranking.hpp"
#include "base/stats/summary.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/render/charts.hpp"
#include "output/render/compare_text.hpp"
#include "output/render/svg.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostChartRows = 64;
constexpr std::size_t kWidestName = 30;

struct TimerAndTruth {
  std::string name;
  double timer_us;
  double wait_us;  ///< The part of the timer's reading that belongs to earlier work.
  double true_us;
};

std::string paired_bars(const std::vector<TimerAndTruth>& pairs, const std::string& title,
                        const std::string& truth, const std::string& caption) {
  if (pairs.empty()) return "";
  double longest_us = 0;
  for (const TimerAndTruth& pair : pairs)
    longest_us = std::max({longest_us, pair.timer_us, pair.true_us});
  const Axis axis = Axis::linear(0, longest_us);
  // The rest of the width is for the figures.
  const auto x = [&](double us) { return 0.8 * axis.share(us); };
  Svg svg;
  double y = 0;
  for (const TimerAndTruth& pair : pairs) {
    y = svg.label(y, tail_of(pair.name, kWidestName), "");
    const double wait_us = std::min(pair.wait_us, pair.timer_us);
    if (wait_us > 0) svg.bar(0, x(wait_us), y, 12, "wait", format_duration(wait_us) + " waiting");
    svg.bar(x(wait_us), x(pair.timer_us), y, 12, "naive", "CPU timer");
    svg.text(x(pair.timer_us) + 0.01, y + 10, format_duration(pair.timer_us), "soft");
    svg.bar(0, x(pair.true_us), y + 14, 12, "true", truth);
    svg.text(x(pair.true_us) + 0.01, y + 24, format_duration(pair.true_us));
    y += 32;
  }
  return figure(title, svg.finish(y, title),
                bar_key("naive", "CPU timer (upper bar)") + bar_key("wait", "its wait") +
                    bar_key("true", truth + " (lower bar)"),
                caption);
}

std::vector<double> column_heights(const std::vector<double>& samples, const Axis& axis) {
  constexpr std::size_t kColumns = 160;
  std::vector<double> counts(kColumns);
  for (const double us : samples) {
    if (axis.holds(us)) ++counts[static_cast<std::size_t>(axis.share(us) * (kColumns - 1e-6))];
  }
  const double most = std::max(1.0, *std::max_element(counts.begin(), counts.end()));
  // The square root keeps a thin tail visible beside the peak.
  return gather(counts, [&](double count) { return std::sqrt(count / most); });
}

}  // namespace

std::string stage_chart(const BenchRow& row) {
  std::vector<TimerAndTruth> pairs;
  for (const StageFigures& stage : row.attribution->stages) {
    const double wait_us =
        stage.stage == Stage::Transfer ? row.attribution->blocking.split.wait_us : 0;
    pairs.push_back({name_of(stage.stage), stage.cpu_timer_us, wait_us,
                     stage.events_us.value_or(stage.cpu_timer_us)});
  }
  return paired_bars(
      pairs, "What a CPU timer says, and the true time", "true time",
      "A launch returns at once, so a CPU timer bills its work to the first call that "
      "blocks. The true time of a stage on the GPU is between CUDA events.");
}

std::string line_chart(const TraceReport& report) {
  constexpr std::size_t kMostLines = 12;
  std::vector<TimerAndTruth> pairs;
  for (const LineTotals& line : report.results) {
    if (line.calls == 0 || pairs.size() == kMostLines) continue;
    const auto calls = static_cast<double>(line.calls);
    pairs.push_back({line.id, line.blocked_us / calls, line.split.wait_us / calls,
                     line.split.ceiling_us() / calls});
  }
  return paired_bars(pairs, "What a CPU timer says, and the line's own time",
                     "transfer and overhead", "The mean of each line's calls, most blocked first.");
}

std::string distribution_chart(const std::vector<Distribution>& all, const std::string& title) {
  constexpr double kHeight = 26;
  std::vector<std::pair<const Distribution*, std::vector<double>>> rows;
  std::vector<double> ends_us;
  for (const Distribution& one : all) {
    std::vector<double> samples = pooled(one.runs_us);
    if (samples.empty() || rows.size() == kMostChartRows) continue;
    ends_us.insert(ends_us.end(), {percentile(samples, 0), percentile(samples, 0.99)});
    rows.emplace_back(&one, std::move(samples));
  }
  if (rows.empty()) return "";
  const Axis axis = Axis::logarithmic(percentile(ends_us, 0) / 1.1, percentile(ends_us, 1) * 1.1);
  Svg svg;
  double y = 0;
  for (const auto& row : rows) {
    const double median_us = median(row.second);
    const double p99_us = percentile(row.second, 0.99);
    y = svg.label(y, tail_of(row.first->name, kWidestName),
                  strf("{}, p99 {}", format_duration(median_us), format_duration(p99_us)));
    svg.histogram(y, kHeight, column_heights(row.second, axis));
    y += kHeight;
    svg.line(0, y, 1, y, "grid");
    for (const std::vector<double>& run : row.first->runs_us) {
      if (run.empty()) continue;
      const double x = axis.share(median(run));
      svg.line(x, y + 1, x, y + 8, "ink");
    }
    svg.marker(axis.share(median_us), y - 4, 3, "point", "median");
    svg.marker(axis.share(p99_us), y - 4, 4, "hollow", "p99");
    y += 10;
  }
  const double height = svg.axis(axis, y + 2, tick_time);
  return figure(
      title, svg.finish(height, title),
      marker_key(3, "point", "median") + marker_key(4, "hollow", "p99"),
      strf("Each tick under a curve is one process's median. The axis is logarithmic, and "
           "heights are square roots of counts.{}",
           all.size() > kMostChartRows ? strf(" Only the first {} are drawn.", rows.size()) : ""));
}

std::string change_chart(const CompareReport& report) {
  const double threshold = report.config.threshold_percent;
  std::vector<const CompareRow*> rows;
  double low = -2 * threshold;
  double high = 2 * threshold;
  for (const CompareRow* row : rows_that_matter(report, kMostChartRows / 2)) {
    if (!row->change_percent || !row->low_percent || !row->high_percent) continue;
    rows.push_back(row);
    low = std::min(low, row->low_percent->value);
    high = std::max(high, std::min(row->high_percent->value, 300.0));
  }
  if (rows.empty()) return "";
  const Axis axis = Axis::linear(low * 1.1, high * 1.1);
  Svg svg;
  double y = 0;
  for (const CompareRow* row : rows) {
    const double limit = axis.share(row->threshold_percent.value_or(threshold));
    y = svg.label(y, tail_of(row->id, kWidestName),
                  name_of(row->verdict) + ", " + format_change(row->change_percent->value));
    svg.bar(0, limit, y, 16, "track");
    svg.bar(limit, 1, y, 16, "wait faint");
    svg.line(axis.share(0), y, axis.share(0), y + 16, "rule");
    svg.line(axis.share(row->low_percent->value), y + 8, axis.share(row->high_percent->value),
             y + 8, "ink thick");
    svg.marker(axis.share(row->change_percent->value), y + 8, 3, "point");
    y += 20;
  }
  const double height = svg.axis(
      axis, y + 2, [](double percent) { return percent == 0 ? "0" : strf("{:+g}%", percent); });
  const std::string title = "Each row's change";
  return figure(
      title, svg.finish(height, title),
      marker_key(3, "point", strf("change, with its {:g}% interval", 100 * report.confidence)) +
          bar_key("wait faint", "past the threshold"),
      "A time passes when its whole interval is short of the threshold.");
}

}  // namespace jx
