#include "core/analysis/recurring_call.hpp"

#include "core/analysis/sums.hpp"

namespace jx {
namespace {

/// How one of a loop's calls falls among its frames.
struct Occurrences {
  const Visit* last = nullptr;
  Sums<std::size_t, std::uint32_t> by_frame;
  double before_end_us = 0;

  /// 0 unless it is the same in four frames of five.
  std::uint32_t usual_times(std::size_t frames) const {
    Sums<std::uint32_t, std::size_t> frames_by_times;
    for (const auto& frame : by_frame) ++frames_by_times[frame.second];
    const auto usual = frames_by_times.greatest();
    return 5 * usual.second >= 4 * frames ? usual.first : 0;
  }
};

}  // namespace

std::optional<RecurringCall> recurring_call(const TimelineView& view, const FoundLoop& loop) {
  const std::vector<double>& ends_us = loop.ends_us;
  const std::size_t frames = ends_us.size() - 1;
  std::map<std::pair<std::uint32_t, bool>, Occurrences> calls;
  std::size_t waits = 0;
  for (const std::uint32_t thread : view.crews().at(loop.marker.crew)) {
    for (const Visit* visit : view.events().at(thread).visits) {
      const auto end = std::lower_bound(ends_us.begin(), ends_us.end(), visit->span.end_us);
      if (end == ends_us.begin() || end == ends_us.end()) continue;
      Occurrences& call = calls[{visit->stack, visit->kinds == visit_kind::kCopy}];
      call.last = visit;
      call.before_end_us = *end - visit->span.end_us;
      ++call.by_frame[static_cast<std::size_t>(end - ends_us.begin())];
      waits += visit->wait_us > 0 ? 1 : 0;
    }
  }
  if (waits * kMostPassesInFrame < frames) return std::nullopt;
  std::optional<RecurringCall> best;
  std::tuple<bool, std::uint32_t, double> best_rank;
  for (const auto& entry : calls) {
    const Occurrences& call = entry.second;
    const std::uint32_t times = call.usual_times(frames);
    const auto rank = std::make_tuple(call.by_frame.size() < frames, times, call.before_end_us);
    if (times == 0 || (best && best_rank <= rank)) continue;
    best = {call.last->thread, call.last->line, entry.first.first, entry.first.second, times};
    best_rank = rank;
  }
  return best;
}

}  // namespace jx
