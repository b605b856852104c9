#include <algorithm>
#include <array>
#include <map>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "core/analysis/sums.hpp"
#include "output/render/charts.hpp"
#include "output/render/svg.hpp"
#include "output/render/xml.hpp"

namespace jx {
namespace {

constexpr double kLaneHeight = 28;
constexpr std::size_t kMostLanes = 6;

/// The part of the lanes that lies in one window of time.
class LaneView {
 public:
  explicit LaneView(const Span& window)
      : window_(window), axis_(Axis::linear(0, window.length_us())) {}

  std::string draw(const Lanes& lanes, const std::string& description) {
    is_by_line_ = !lanes.stretches.empty();
    file_ = main_file_of(lanes);
    if (!file_.empty())
      y_ = svg_.label(y_, "",
                      "numbers are lines of " + tail_of(file_.substr(0, file_.size() - 1), 24));
    if (lanes.stretches.empty()) add_lanes(lanes.calls, &LaneCall::thread, "CPU", "thread");
    add_lanes(lanes.stretches, &LaneStretch::thread, "CPU", "thread");
    add_ranges(lanes.ranges);
    add_lanes(lanes.work, &GpuWork::stream, "GPU", "stream");
    const double height = svg_.axis(axis_, y_ + 2, tick_time);
    return svg_.finish(height, description);
  }

 private:
  template <class Item>
  void add_lanes(const std::vector<Item>& items, std::uint64_t Item::*lane_of, const char* side,
                 const char* noun) {
    std::map<std::uint64_t, std::vector<const Item*>> by_lane;
    for (const Item& item : items) by_lane[item.*lane_of].push_back(&item);
    std::size_t drawn = 0;
    for (const auto& lane : by_lane) {
      if (drawn++ == kMostLanes) {
        y_ = svg_.label(y_, "", strf("and {} more", by_lane.size() - kMostLanes));
        break;
      }
      y_ = svg_.label(y_, side, by_lane.size() > 1 ? strf("{} {}", noun, lane.first) : "");
      svg_.bar(0, 1, y_, kLaneHeight, "track");
      for (const Item* item : lane.second) add(*item);
      y_ += kLaneHeight + 4;
    }
  }

  void add(const LaneCall& call) {
    const double waited_us = std::min(call.span.start_us + call.wait_us, call.span.end_us);
    add_bar({call.span.start_us, waited_us}, "wait", "waiting in " + call.name);
    add_bar({waited_us, call.span.end_us}, "cpu", call.name);
  }

  void add(const LaneStretch& stretch) {
    constexpr std::array<const char*, 4> kStyles = {"cpu", "asleep", "wait", "copy"};
    add_bar(stretch.span, kStyles.at(static_cast<std::size_t>(stretch.activity)),
            stretch.name + ", " + name_of(stretch.activity));
  }

  /// Several pieces that are drawn as one fill as much of the lane's height as they do of its time.
  void add(const GpuWork& work) {
    const double length_us = work.span.length_us();
    const double busy = length_us > 0 ? std::clamp(1 - work.idle_us / length_us, 0.05, 1.0) : 1;
    const bool is_named = work.line.empty() || work.line == work.name;
    add_bar(work.span, work.is_copy ? "copy" : "gpu",
            (is_named ? work.name : work.line + ", " + work.name) +
                (busy < 0.95 ? strf(", busy {:.0f}%", 100 * busy) : ""),
            busy);
  }

  /// A range goes in the first row that is free, so one inside another is under it.
  void add_ranges(const std::vector<LaneRange>& ranges) {
    constexpr std::size_t kMostRows = 3;
    if (ranges.empty()) return;
    const double top = svg_.label(y_, "NVTX", "");
    std::vector<double> free_us;
    for (const LaneRange& range : ranges) {
      std::size_t row = 0;
      while (row < free_us.size() && free_us[row] > range.span.start_us) ++row;
      if (row == kMostRows) continue;
      free_us.resize(std::max(free_us.size(), row + 1));
      free_us[row] = range.span.end_us;
      y_ = top + static_cast<double>(row) * kLaneHeight;
      add_bar(range.span, "range", range.name);
    }
    y_ = top + static_cast<double>(free_us.size()) * kLaneHeight + 4;
  }

  void add_bar(const Span& span, const char* style, const std::string& name, double filled = 1) {
    constexpr double kRoomForLabel = 0.12;
    constexpr double kRoomForNumber = 0.04;
    if (span.within(window_).length_us() <= 0) return;
    const double from = axis_.share(span.start_us - window_.start_us);
    const double to = axis_.share(span.end_us - window_.start_us);
    // A narrow bar cuts its label short, so what tells it from its neighbours comes first.
    const std::string time = format_duration(span.length_us());
    const std::string label = is_by_line_ ? name + ", " + time : time + " " + name;
    svg_.bar(from, to, y_ + (1 - filled) * kLaneHeight, filled * kLaneHeight, style, label);
    const bool has_number = !file_.empty() && starts_with(label, file_);
    if (to - from > (has_number ? kRoomForNumber : kRoomForLabel))
      svg_.bar_label(from, to, y_, kLaneHeight, has_number ? label.substr(file_.size()) : label);
  }

  /// "app.py:", if that is the file where the threads spend most of their time.
  static std::string main_file_of(const Lanes& lanes) {
    Sums<std::string> files_us;
    for (const LaneStretch& stretch : lanes.stretches) {
      const std::size_t colon = stretch.name.rfind(':');
      if (colon != std::string::npos && stretch.name.find(' ') == std::string::npos)
        files_us[stretch.name.substr(0, colon + 1)] += stretch.span.length_us();
    }
    return files_us.greatest().first;
  }

  bool is_by_line_ = false;
  std::string file_;
  Span window_;
  Axis axis_;
  Svg svg_;
  double y_ = 0;
};

}  // namespace

std::string lanes_chart(const Lanes& lanes, const std::string& title, bool zooms) {
  if (lanes.calls.empty()) return "";
  std::string drawing = LaneView({0, lanes.length_us}).draw(lanes, title);
  const LaneCall& call =
      *std::max_element(lanes.calls.begin(), lanes.calls.end(),
                        [](const LaneCall& a, const LaneCall& b) { return a.wait_us < b.wait_us; });
  const Span rest{call.span.start_us + call.wait_us, call.span.end_us};
  if (zooms && call.wait_us > 0 && rest.length_us() > 0 &&
      rest.length_us() < lanes.length_us / 10) {
    const double end_us = std::min(lanes.length_us, rest.end_us + 1.5 * rest.length_us());
    const Span close{std::max(0.0, rest.start_us - (end_us - rest.start_us) / 2), end_us};
    const std::string heading =
        strf("The end of the wait, closer up, from {}", format_duration(close.start_us));
    drawing += "<h4>" + xml_text(heading) + "</h4>" + LaneView(close).draw(lanes, heading);
  }
  const std::string caption =
      call.wait_us > 0
          ? strf(
                "Of the {} in {}, {} is waiting for the GPU's earlier work, which no faster copy "
                "would shorten.",
                format_duration(call.span.length_us()), call.name, format_duration(call.wait_us))
          : "No call waits for a kernel in this frame.";
  const std::string of_cpu = lanes.stretches.empty()
                                 ? bar_key("cpu", "CPU in a call")
                                 : bar_key("cpu", "CPU computes") + bar_key("asleep", "CPU sleeps");
  const bool has_gaps = std::any_of(lanes.work.begin(), lanes.work.end(), [](const GpuWork& work) {
    return work.idle_us > 0.05 * work.span.length_us();
  });
  return figure(
      title, drawing,
      bar_key("wait", "CPU waits") + of_cpu + bar_key("gpu", "kernel") + bar_key("copy", "copy"),
      caption +
          (has_gaps ? " A low bar is many short kernels with the GPU idle between them." : ""));
}

}  // namespace jx
