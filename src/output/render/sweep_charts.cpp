#include <algorithm>

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/stats/summary.hpp"
#include "base/units.hpp"
#include "output/render/charts.hpp"
#include "output/render/svg.hpp"

namespace jx {
namespace {

constexpr double kPlotTop = 18;
constexpr double kPlotHeight = 210;
constexpr double kPlotLeft = 0.16;  // clear of the values' labels
constexpr double kPlotWidth = 0.82;

/// The measured rows of one mode, by strategy and then by size.
using Curves = std::vector<std::vector<const SweepRow*>>;

std::string series_style(std::size_t index) {
  return strf("series s{}", index % 8);
}

void add_size_axis(Svg& svg, const Axis& sizes, double y) {
  svg.line(0, y, 1, y, "rule");
  const int step = sizes.share(1024) - sizes.share(32) > 0.5 || !sizes.holds(1024) ? 2 : 5;
  double last_x = -1;
  for (int power = 0; power <= 40; power += step) {
    const std::uint64_t bytes = std::uint64_t{1} << static_cast<unsigned>(power);
    const double x = kPlotLeft + kPlotWidth * sizes.share(static_cast<double>(bytes));
    if (!sizes.holds(static_cast<double>(bytes)) || x - last_x < 0.15) continue;
    svg.line(x, y, x, y + 4, "rule");
    svg.text(x, y + 17, size_phrase(bytes), x > 0.93 ? "soft end" : "soft middle");
    last_x = x;
  }
}

std::string plot(const Curves& curves, std::optional<double> SweepRow::*figure_of, bool is_time) {
  std::vector<double> sizes;
  std::vector<double> values;
  for (const auto& curve : curves) {
    for (const SweepRow* row : curve) {
      sizes.push_back(static_cast<double>(row->bytes));
      values.push_back(*(row->*figure_of));
    }
  }
  const Axis across = Axis::logarithmic(percentile(sizes, 0), percentile(sizes, 1));
  const Axis up = is_time
                      ? Axis::logarithmic(percentile(values, 0) / 1.2, percentile(values, 1) * 1.2)
                      : Axis::linear(0, percentile(values, 1) * 1.05);
  const auto x = [&](const SweepRow* row) {
    return kPlotLeft + kPlotWidth * across.share(static_cast<double>(row->bytes));
  };
  const auto y = [&](double value) { return kPlotTop + kPlotHeight * (1 - up.share(value)); };
  Svg svg;
  for (const double tick : up.ticks()) svg.line(0, y(tick), 1, y(tick), "grid");
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const SweepRow* before = nullptr;
    for (const SweepRow* row : curves[i]) {
      const double at = y(*(row->*figure_of));
      if (before != nullptr)
        svg.line(x(before), y(*(before->*figure_of)), x(row), at, series_style(i));
      svg.marker(x(row), at, i, series_style(i),
                 strf("{}, {}: {}, {:.2f} GB/s", row->strategy, format_bytes(row->bytes),
                      format_duration(*row->latency_us), *row->gb_per_s));
      before = row;
    }
  }
  for (const double tick : up.ticks()) {
    if (tick > 0)
      svg.text(0, y(tick) - 3, is_time ? tick_time(tick) : strf("{:g} GB/s", tick), "soft");
  }
  add_size_axis(svg, across, kPlotTop + kPlotHeight);
  const std::string heading = is_time ? "Latency" : "Rate";
  return "<div><h4>" + heading + "</h4>" +
         svg.finish(kPlotTop + kPlotHeight + 24, heading + " against size") + "</div>";
}

}  // namespace

std::string sweep_charts(const SweepReport& report) {
  // A strategy keeps its shape and colour from one chart to the next.
  std::vector<std::string> strategies;
  std::vector<std::pair<SweepMode, Curves>> modes;
  for (const SweepRow& row : report.results) {
    if (!row.latency_us || !row.gb_per_s) continue;
    const auto index = static_cast<std::size_t>(
        std::find(strategies.begin(), strategies.end(), row.strategy) - strategies.begin());
    if (index == strategies.size()) strategies.push_back(row.strategy);
    auto mode = std::find_if(modes.begin(), modes.end(),
                             [&](const auto& entry) { return entry.first == row.mode; });
    if (mode == modes.end()) mode = modes.insert(mode, {row.mode, {}});
    mode->second.resize(std::max(mode->second.size(), index + 1));
    mode->second[index].push_back(&row);
  }
  std::string html;
  for (auto& mode : modes) {
    Curves& curves = mode.second;
    std::string keys;
    for (std::size_t i = 0; i < curves.size(); ++i) {
      sort_by(curves[i], [](const SweepRow* row) { return row->bytes; });
      if (!curves[i].empty()) keys += marker_key(i, series_style(i), strategies[i]);
    }
    html += figure("Data " + mode_phrase(mode.first),
                   "<div class=\"pair\">" + plot(curves, &SweepRow::latency_us, true) +
                       plot(curves, &SweepRow::gb_per_s, false) + "</div>",
                   keys, "Medians. Size and latency are on logarithmic axes.");
  }
  return html;
}

}  // namespace jx
