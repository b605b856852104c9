#include <algorithm>
#include <map>

#include "base/format.hpp"
#include "base/units.hpp"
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
    add_lanes(lanes.calls, &LaneCall::thread, "CPU", "thread");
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

  void add(const GpuWork& work) { add_bar(work.span, work.is_copy ? "copy" : "gpu", work.name); }

  void add_bar(const Span& span, const char* style, const std::string& name) {
    constexpr double kRoomForLabel = 0.12;
    if (span.within(window_).length_us() <= 0) return;
    const double from = axis_.share(span.start_us - window_.start_us);
    const double to = axis_.share(span.end_us - window_.start_us);
    // The time comes first, since a narrow bar cuts its label short.
    const std::string label = format_duration(span.length_us()) + " " + name;
    svg_.bar(from, to, y_, kLaneHeight, style, label);
    if (to - from > kRoomForLabel) svg_.bar_label(from, to, y_, kLaneHeight, label);
  }

  Span window_;
  Axis axis_;
  Svg svg_;
  double y_ = 0;
};

}  // namespace

std::string lanes_chart(const Lanes& lanes, const std::string& title) {
  if (lanes.calls.empty()) return "";
  std::string drawing = LaneView({0, lanes.length_us}).draw(lanes, title);
  const LaneCall& call =
      *std::max_element(lanes.calls.begin(), lanes.calls.end(),
                        [](const LaneCall& a, const LaneCall& b) { return a.wait_us < b.wait_us; });
  const Span rest{call.span.start_us + call.wait_us, call.span.end_us};
  if (call.wait_us > 0 && rest.length_us() > 0 && rest.length_us() < lanes.length_us / 10) {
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
  return figure(title, drawing,
                bar_key("wait", "CPU waits") + bar_key("cpu", "CPU in a call") +
                    bar_key("gpu", "kernel") + bar_key("copy", "copy"),
                caption);
}

}  // namespace jx
