#include "core/analysis/frame_stats.hpp"

#include <cmath>

#include "core/analysis/trace_lanes.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostPoints = 200;

/// The system's own jitter makes frames late by less than this.
constexpr double kLeastLatenessUs = 1000;

double middle_of(const Sample& periods_us) {
  std::vector<double> all_us = periods_us.values();
  const auto middle = all_us.begin() + static_cast<std::ptrdiff_t>(all_us.size() / 2);
  std::nth_element(all_us.begin(), middle, all_us.end());
  return *middle;
}

double off_by(const std::optional<Lanes>& frame, double usual_us) {
  return frame ? std::abs(frame->length_us - usual_us) : HUGE_VAL;
}

double length_of(const std::optional<Lanes>& frame) {
  return frame ? frame->length_us : 0;
}

}  // namespace

void FrameStats::add(TimelineView& view, std::uint32_t crew, const std::vector<double>& ends_us,
                     double from_us) {
  for (std::size_t i = 1; i < ends_us.size(); ++i)
    periods_us.add(ends_us[i], ends_us[i] - ends_us[i - 1]);
  const double usual_us = middle_of(periods_us);
  double off_us = off_by(usual_frame, usual_us);
  std::optional<Span> nearest;
  Span longest;
  for (std::size_t i = 1; i < ends_us.size(); ++i) {
    const Span frame{ends_us[i - 1], ends_us[i]};
    const double over_us = frame.length_us() - usual_us;
    add_to_series({0, 1, frame.length_us(), frame.length_us()});
    if (i > 1) ++pairs;
    if (i > 1 && over_us * (ends_us[i - 1] - ends_us[i - 2] - usual_us) < 0) ++swings;
    if (frame.length_us() > kSlowFrame * usual_us && over_us > kLeastLatenessUs) {
      ++late_frames;
      late_us += over_us;
      if (over_us > kStallUs) stalled_us += over_us;
      const Span kept = frame.within({from_us, HUGE_VAL});
      late_costs.add_time(view.time_of_crew(crew), kept);
      late_costs.add_issued(view.issues_of(crew), kept);
    }
    if (frame.start_us < from_us) continue;
    if (frame.length_us() > longest.length_us()) longest = frame;
    if (std::abs(over_us) >= off_us) continue;
    off_us = std::abs(over_us);
    nearest = frame;
  }
  if (nearest) usual_frame = lanes_of_frame(view, *nearest);
  if (longest.length_us() > length_of(worst_frame)) worst_frame = lanes_of_frame(view, longest);
}

void FrameStats::add_to_series(const FrameTimes& times) {
  if (series.empty() || series.back().frames >= frames_a_point_) {
    const FrameTimes last = series.empty() ? FrameTimes() : series.back();
    series.push_back({last.at_us + last.mean_us * static_cast<double>(last.frames)});
  }
  FrameTimes& point = series.back();
  point.frames += times.frames;
  point.mean_us += (times.mean_us - point.mean_us) * static_cast<double>(times.frames) /
                   static_cast<double>(point.frames);
  point.longest_us = std::max(point.longest_us, times.longest_us);
  if (series.size() <= kMostPoints) return;
  frames_a_point_ *= 2;
  for (const FrameTimes& earlier : std::exchange(series, {})) add_to_series(earlier);
}

FrameStats& FrameStats::operator+=(const FrameStats& other) {
  periods_us.add(other.periods_us);
  for (const FrameTimes& times : other.series) add_to_series(times);
  late_frames += other.late_frames;
  late_us += other.late_us;
  stalled_us += other.stalled_us;
  late_costs += other.late_costs;
  swings += other.swings;
  pairs += other.pairs;
  const double usual_us = middle_of(periods_us);
  if (off_by(other.usual_frame, usual_us) < off_by(usual_frame, usual_us))
    usual_frame = other.usual_frame;
  if (length_of(other.worst_frame) > length_of(worst_frame)) worst_frame = other.worst_frame;
  return *this;
}

/// Frames that are independent swing half of the time, and those that end on a clock's beat, give
/// or take some jitter, two thirds of it. Frames of two kinds in turn always do.
bool FrameStats::keeps_to_a_clock() const {
  const auto all = static_cast<double>(pairs);
  const auto swung = static_cast<double>(swings);
  return swung > std::max(0.58 * all, all / 2 + std::sqrt(all)) && swung < 0.9 * all;
}

}  // namespace jx
