#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/render/charts.hpp"
#include "output/render/loop_text.hpp"
#include "output/render/svg.hpp"
#include "output/render/xml.hpp"

namespace jx {
namespace {

std::string frame_times_chart(const LoopSummary& loop, const std::string& title) {
  constexpr double kTop = 16;
  constexpr double kHeight = 110;
  if (loop.frame_times.empty()) return "";
  const auto end_of = [](const FrameTimes& times) {
    return times.at_us + times.mean_us * static_cast<double>(times.frames);
  };
  double longest_us = 0;
  for (const FrameTimes& times : loop.frame_times)
    longest_us = std::max(longest_us, times.longest_us);
  // One stall must not flatten all the other frames.
  const double top_us = std::min(1.1 * longest_us, 5 * loop.median_us);
  const Axis across = Axis::linear(0, end_of(loop.frame_times.back()));
  const Axis up = Axis::linear(0, top_us);
  const auto y_of = [&](double us) { return kTop + kHeight * (1 - up.share(us)); };
  Svg svg;
  for (const FrameTimes& times : loop.frame_times) {
    const std::string label =
        times.frames == 1 ? format_duration(times.mean_us)
                          : strf("{} frames of {}, the longest {}", times.frames,
                                 format_duration(times.mean_us), format_duration(times.longest_us));
    for (const bool is_mean : {false, true}) {
      const double y = y_of(is_mean ? times.mean_us : times.longest_us);
      svg.bar(across.share(times.at_us), across.share(end_of(times)), y, kTop + kHeight - y,
              is_mean ? "usual" : "longest", label);
    }
  }
  for (const double tick : up.ticks()) {
    if (tick == 0) continue;
    svg.line(0, y_of(tick), 1, y_of(tick), "rule faint-line");
    svg.text(0, y_of(tick) - 3, tick_time(tick), "soft on-bar");
  }
  const double height = svg.axis(across, kTop + kHeight, tick_time);
  return figure(
      title, svg.finish(height, title),
      bar_key("usual", "frame time") + bar_key("longest", "the longest of its neighbours"),
      strf("The median frame takes {} and the longest {}{}. {} of {} were late.",
           format_duration(loop.median_us), format_duration(longest_us),
           longest_us > top_us ? ", which is off the chart" : "", loop.late_frames,
           count_of(loop.frames, "frame")));
}

/// A time, over a bar that shows its share of the frame.
std::string cell_of(double us, double frame_us, const char* style) {
  if (us < 0.05) return "<td></td>";
  return strf(R"(<td class="{}" style="--share: {:.0f}%">{}</td>)", style,
              std::min(100.0, 100 * us / frame_us), format_duration(us));
}

std::string rows_of(const std::vector<LineCost>& lines, const LoopSummary& loop, int depth) {
  std::string html;
  for (const LineCost& line : lines) {
    const bool is_near = line.file && line.file == loop.file && line.line;
    html += strf(
        R"(<tr title="{}">{}{}<td class="code" style="padding-left: {}em"><b>{}</b> {}</td></tr>)",
        xml_text(what_takes_the_time(line)), cell_of(line.timer_us(), loop.frame_us(), "of-cpu"),
        cell_of(line.gpu_us, loop.frame_us(), "of-gpu"), depth,
        xml_text(is_near ? std::to_string(*line.line) : line.id), xml_text(line.text));
    html += "\n" + rows_of(line.inside, loop, depth + 1);
  }
  return html;
}

std::string source_chart(const LoopSummary& loop, const std::string& title) {
  return figure(
      title,
      R"(<table class="listing"><tr><th>A timer</th><th>GPU work</th><th class="left">Line</th></tr>)" +
          rows_of(loop.lines, loop, 0) + "</table>",
      "",
      "Each figure is the mean for one frame. A helper's lines are under the line that calls "
      "it, and lines that took no time are left out.");
}

}  // namespace

std::string loop_charts(const LoopSummary& loop, bool names_loop) {
  const std::string of = names_loop ? " of " + loop.id : "";
  std::string html;
  if (loop.usual_frame) html += lanes_chart(*loop.usual_frame, "A usual frame" + of);
  if (loop.worst_frame) html += lanes_chart(*loop.worst_frame, "The worst frame" + of, false);
  return html + frame_times_chart(loop, "Frame times across the run" + of) +
         source_chart(loop, "The source of " + loop.id);
}

}  // namespace jx
