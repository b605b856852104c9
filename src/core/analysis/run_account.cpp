#include "core/analysis/run_account.hpp"

#include <cmath>

#include "base/stats/summary.hpp"
#include "core/analysis/trace_lanes.hpp"

namespace jx {

void RunAccount::add(const Timeline& timeline, const Index& index, double skip_us, double until_us,
                     int multiprocessors) {
  if (auto found = find_frame_loop(timeline, skip_us, loop)) {
    std::vector<double>& ends_us = found->ends_us;
    if (found->is_new) {
      (before += std::exchange(steady, {})) += std::exchange(after, {});
      loop = {{}, {ends_us[0], ends_us[0]}, 0, found->first_frame_us};
      periods_us = {};
      median_frame.reset();
    }
    loop->marker = found->marker;
    ends_us.erase(std::upper_bound(ends_us.begin() + 1, ends_us.end(), until_us), ends_us.end());
    if (ends_us.size() > 1) add_frames(ends_us, timeline, index);
  }
  const Span frames = loop ? loop->steady : Span{skip_us, skip_us};
  const Span fresh{added_until_us, until_us};
  steady.add_gpu(timeline, frames.within(fresh), multiprocessors);
  after.add_gpu(timeline, Span{frames.end_us, until_us}.within(fresh), multiprocessors);
  const auto widen = [&](const Span& span) { whole = whole.value_or(span).with(span); };
  for (const Work& work : timeline.work) widen(work.span());
  for (const Visit& visit : timeline.visits) {
    const double end_us = visit.span.end_us;
    widen(visit.span);
    if (end_us > until_us) continue;
    (end_us <= frames.start_us ? before : end_us <= frames.end_us ? steady : after).add(visit);
  }
  idle.add(timeline, skip_us, until_us);
  added_until_us = std::max(added_until_us, until_us);
}

void RunAccount::add_frames(const std::vector<double>& ends_us, const Timeline& timeline,
                            const Index& index) {
  steady += std::exchange(after, {});
  loop->steady.end_us = ends_us.back();
  loop->frames += ends_us.size() - 1;
  for (std::size_t i = 1; i < ends_us.size(); ++i)
    periods_us.add(ends_us[i], ends_us[i] - ends_us[i - 1]);

  std::vector<double> all_us = periods_us.values();
  const auto middle = all_us.begin() + static_cast<std::ptrdiff_t>(all_us.size() / 2);
  std::nth_element(all_us.begin(), middle, all_us.end());
  double off_us = median_frame ? std::abs(median_frame->length_us - *middle) : HUGE_VAL;
  std::optional<Span> nearest;
  for (std::size_t i = 1; i < ends_us.size(); ++i) {
    // Part of a frame that began earlier has left the timeline.
    const Span frame{ends_us[i - 1], ends_us[i]};
    if (frame.start_us < added_until_us || std::abs(frame.length_us() - *middle) >= off_us)
      continue;
    off_us = std::abs(frame.length_us() - *middle);
    nearest = frame;
  }
  if (nearest) median_frame = lanes_of_frame(timeline, index, *nearest);
}

void RunAccount::thin() {
  constexpr std::size_t kMostSamples = 8192;
  for (Totals* totals : {&before, &steady, &after}) {
    for (auto& line : totals->lines) line.second.each_us.thin(totals == &before ? 1 : kMostSamples);
  }
  periods_us.thin(kMostSamples);
  idle.thin();
}

Span RunAccount::close(double skip_us) {
  if (loop && loop->frames > 0) return loop->steady;
  loop.reset();
  steady += std::exchange(after, {});
  return whole ? Span{std::max(whole->start_us - 1e-3, skip_us), whole->end_us} : Span{};
}

}  // namespace jx
