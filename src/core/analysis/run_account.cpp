#include "core/analysis/run_account.hpp"

#include <cmath>

#include "base/sorting.hpp"
#include "base/stats/summary.hpp"
#include "core/analysis/trace_lanes.hpp"

namespace jx {

void LoopAccount::add_totals(const Timeline& timeline, const Span& fresh, double skip_us,
                             int multiprocessors) {
  const Span frames = loop ? loop->steady : Span{skip_us, skip_us};
  steady.add_gpu(timeline, frames.within(fresh), multiprocessors);
  after.add_gpu(timeline, Span{frames.end_us, fresh.end_us}.within(fresh), multiprocessors);
  for (const Visit& visit : timeline.visits) {
    const double end_us = visit.span.end_us;
    if (end_us > fresh.end_us) continue;
    (end_us <= frames.start_us ? before : end_us <= frames.end_us ? steady : after).add(visit);
  }
}

void LoopAccount::add_frames(FoundLoop found, const Timeline& timeline, const Index& index,
                             const Span& fresh) {
  std::vector<double>& ends_us = found.ends_us;
  loop->marker = found.marker;
  ends_us.erase(std::upper_bound(ends_us.begin() + 1, ends_us.end(), fresh.end_us), ends_us.end());
  if (ends_us.size() < 2) return;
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
    if (frame.start_us < fresh.start_us || std::abs(frame.length_us() - *middle) >= off_us)
      continue;
    off_us = std::abs(frame.length_us() - *middle);
    nearest = frame;
  }
  if (nearest) median_frame = lanes_of_frame(timeline, index, *nearest);
}

void RunAccount::add(const Timeline& timeline, const Index& index, double skip_us, double until_us,
                     int multiprocessors) {
  std::vector<LoopSoFar> so_far;
  for (const LoopAccount* account : accounts()) {
    if (account->loop) so_far.push_back(*account->loop);
  }
  const std::vector<FoundLoop> loops = find_frame_loops(timeline, skip_us, so_far);
  if (!loops.empty()) take_up(loops.front());
  const Span fresh{added_until_us, until_us};
  for (LoopAccount* account : accounts()) {
    for (const FoundLoop& found : loops) {
      if (account->is_of(found)) account->add_frames(found, timeline, index, fresh);
    }
    account->add_totals(timeline, fresh, skip_us, multiprocessors);
  }
  const auto widen = [&](const Span& span) { whole = whole.value_or(span).with(span); };
  for (const Work& work : timeline.work) widen(work.span());
  for (const Visit& visit : timeline.visits) widen(visit.span);
  idle.add(timeline, skip_us, until_us);
  added_until_us = std::max(added_until_us, until_us);
}

void RunAccount::take_up(const FoundLoop& found) {
  constexpr std::size_t kMostDisplaced = 3;
  for (LoopAccount& earlier : displaced_) {
    if (earlier.is_of(found)) std::swap<LoopAccount>(*this, earlier);
  }
  if (!found.is_new) return;
  if (loop) displaced_.push_back(*this);
  sort_by(displaced_, [](const LoopAccount& one) { return -one.loop->steady.length_us(); });
  displaced_.resize(std::min(displaced_.size(), kMostDisplaced));
  (before += std::exchange(steady, {})) += std::exchange(after, {});
  loop = {found.marker, {found.ends_us[0], found.ends_us[0]}, 0, found.first_frame_us};
  periods_us = {};
  median_frame.reset();
}

std::vector<LoopAccount*> RunAccount::accounts() {
  std::vector<LoopAccount*> all = {this};
  for (LoopAccount& earlier : displaced_) all.push_back(&earlier);
  return all;
}

void RunAccount::thin() {
  constexpr std::size_t kMostSamples = 8192;
  for (LoopAccount* account : accounts()) {
    for (auto& line : account->before.lines) line.second.each_us.thin(1);
    for (Totals* totals : {&account->steady, &account->after}) {
      for (auto& line : totals->lines) line.second.each_us.thin(kMostSamples);
    }
    account->periods_us.thin(kMostSamples);
  }
  idle.thin();
}

Span RunAccount::close(double skip_us) {
  displaced_.clear();
  if (loop && loop->frames > 0) return loop->steady;
  loop.reset();
  steady += std::exchange(after, {});
  return whole ? Span{std::max(whole->start_us - 1e-3, skip_us), whole->end_us} : Span{};
}

}  // namespace jx
