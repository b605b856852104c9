#include "core/analysis/frame_loop.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/sorting.hpp"
#include "base/stats/summary.hpp"

namespace jx {
namespace {

constexpr std::size_t kFewestPasses = 3;
constexpr double kSlowFrame = 1.5;

/// A marker, and its passes. Visits with nothing between them are one pass, as when results are
/// read one by one.
struct Candidate {
  Marker marker;
  std::vector<double> pass_ends_us;
  std::vector<double> blocked_us;
  const LoopSoFar* so_far = nullptr;  ///< The passes that have left the timeline, if any.

  std::size_t passes() const { return pass_ends_us.size(); }
  double all_passes() const {
    return static_cast<double>(passes() + (so_far != nullptr ? so_far->frames : 0));
  }
  double weight_us() const { return marker.blocked_us * all_passes(); }
  double span_us() const { return marker.period_us * all_passes(); }
};

std::vector<double> gaps_between(const std::vector<double>& ends_us) {
  std::vector<double> gaps(ends_us.size() - 1);
  std::transform(ends_us.begin() + 1, ends_us.end(), ends_us.begin(), gaps.begin(), std::minus<>());
  return gaps;
}

/// Where most of the time is in many gaps far longer than the usual one, each burst is one pass.
void merge_bursts(Candidate& candidate) {
  std::vector<double> gaps_us = gaps_between(candidate.pass_ends_us);
  const double usual_us = median(gaps_us);
  const auto long_gaps = std::partition(gaps_us.begin(), gaps_us.end(),
                                        [&](double gap_us) { return gap_us <= 4 * usual_us; });
  if (std::accumulate(long_gaps, gaps_us.end(), 0.0) <=
      std::accumulate(gaps_us.begin(), long_gaps, 0.0)) {
    return;
  }
  const double parting_us = percentile({long_gaps, gaps_us.end()}, 0.9) / 2;
  std::vector<double> ends_us;
  std::vector<double> blocked_us;
  for (std::size_t i = 0; i < candidate.passes(); ++i) {
    if (i == 0 || candidate.pass_ends_us[i] - ends_us.back() > parting_us) {
      ends_us.push_back(0);
      blocked_us.push_back(0);
    }
    ends_us.back() = candidate.pass_ends_us[i];
    blocked_us.back() += candidate.blocked_us[i];
  }
  if (ends_us.size() <= kEnoughFrames) return;
  candidate.pass_ends_us = std::move(ends_us);
  candidate.blocked_us = std::move(blocked_us);
}

std::vector<Candidate> gather_candidates(const Timeline& timeline, double skip_us,
                                         const std::vector<LoopSoFar>& so_far) {
  // A pause like this separates frames even where nothing is launched, as in a loop of copies.
  constexpr double kPauseUs = 1000;
  constexpr std::uint64_t kSmallBytes = 4096;
  std::map<decltype(Marker().key()), Candidate> by_kind;
  for (const LoopSoFar& loop : so_far) by_kind[loop.marker.key()] = {loop.marker, {}, {}, &loop};
  std::unordered_map<std::uint32_t, const Candidate*> previous;
  for (const Visit& visit : timeline.visits) {
    if (visit.span.start_us < skip_us || visit.kinds == visit_kind::kLoad) continue;
    const Marker marker{visit.line, visit.thread, visit.kinds, visit.direction,
                        visit.bytes > 0 && visit.bytes <= kSmallBytes};
    Candidate& candidate = by_kind[marker.key()];
    if (candidate.so_far == nullptr) candidate.marker = marker;
    if (std::exchange(previous[visit.thread], &candidate) != &candidate || visit.follows_launch ||
        visit.span.start_us - candidate.pass_ends_us.back() > kPauseUs) {
      candidate.pass_ends_us.push_back(candidate.passes() > 0 ? candidate.pass_ends_us.back() : 0);
      candidate.blocked_us.push_back(0);
    }
    // Calls that overlap, as in a damaged recording, must not make a frame end before the last.
    candidate.pass_ends_us.back() = std::max(candidate.pass_ends_us.back(), visit.span.end_us);
    candidate.blocked_us.back() += visit.blocked_us;
  }
  std::vector<Candidate> candidates;
  for (auto& entry : by_kind) {
    if (entry.second.passes() >= kFewestPasses || entry.second.so_far != nullptr)
      candidates.push_back(std::move(entry.second));
  }
  return candidates;
}

void weigh(std::vector<Candidate>& candidates, const Timeline& timeline) {
  std::vector<double> kernels_us;
  for (const Work& work : timeline.work) {
    if (work.kind == WorkKind::Kernel) kernels_us.push_back(work.span().start_us);
  }
  const auto kernels_before = [&](double us) {
    return static_cast<std::size_t>(std::lower_bound(kernels_us.begin(), kernels_us.end(), us) -
                                    kernels_us.begin());
  };
  for (Candidate& candidate : candidates) {
    if (candidate.passes() < kFewestPasses) continue;
    merge_bursts(candidate);
    const std::vector<double>& ends_us = candidate.pass_ends_us;
    candidate.marker.blocked_us = median(candidate.blocked_us);
    candidate.marker.period_us = median(gaps_between(ends_us));
    candidate.marker.runs_kernels |=
        kernels_before(ends_us.back()) >= kernels_before(ends_us.front()) + candidate.passes() / 2;
  }
}

/// Keeps the candidates for which `holds` is true, unless that would leave none.
template <class Holds>
void keep_those(std::vector<Candidate>& candidates, Holds holds) {
  const auto others = std::stable_partition(candidates.begin(), candidates.end(), holds);
  if (others != candidates.begin()) candidates.erase(others, candidates.end());
}

template <class Figure>
const Candidate& greatest(const std::vector<Candidate>& candidates, Figure figure) {
  return *std::max_element(
      candidates.begin(), candidates.end(),
      [&](const Candidate& a, const Candidate& b) { return figure(a) < figure(b); });
}

/// Building or loading a model is a loop too, and so is saving the results. The frame loop is the
/// last that runs kernels and lasts, and its frame ends at the call that blocks most.
const Candidate& choose_marker(std::vector<Candidate>& candidates) {
  constexpr double kLastsUs = 200e3;
  constexpr double kQuickCallUs = 200;
  keep_those(candidates, [](const Candidate& c) { return c.marker.runs_kernels; });
  const double longest_us =
      greatest(candidates, [](const Candidate& c) { return c.span_us(); }).span_us();
  keep_those(candidates, [&](const Candidate& c) {
    // A few slow passes at the end are more often a check of the results, which loads its kernels.
    return c.span_us() >=
           std::min(kLastsUs, longest_us / (c.all_passes() > kEnoughFrames ? 10 : 1));
  });
  const Candidate& last =
      greatest(candidates, [](const Candidate& c) { return c.pass_ends_us.back(); });
  const double middle_us = last.pass_ends_us[last.passes() / 2];
  keep_those(candidates, [&](const Candidate& c) { return c.pass_ends_us.back() >= middle_us; });
  keep_those(candidates, [](const Candidate& c) { return c.all_passes() > kEnoughFrames; });
  // Quick reads of a few bytes are mostly an inner loop, over a frame's results.
  keep_those(candidates, [](const Candidate& c) {
    return !c.marker.is_small_copy || c.marker.blocked_us > kQuickCallUs;
  });
  return greatest(candidates, [](const Candidate& c) { return c.weight_us(); });
}

/// The first frame began with the first visit or kernel of those that the steady state has too.
double loop_start_us(const Timeline& timeline, const Span& steady, double skip_us) {
  using Keyed = std::vector<std::pair<std::uint32_t, Span>>;
  const auto earliest = [&](const Keyed& items) {
    std::set<std::uint32_t> recurring;
    for (const auto& item : items) {
      if (item.second.within(steady).length_us() > 0) recurring.insert(item.first);
    }
    for (const auto& item : items) {
      if (item.second.start_us >= skip_us && recurring.count(item.first) != 0)
        return item.second.start_us;
    }
    return steady.start_us;
  };
  Keyed lines;
  Keyed kernels;
  for (const Visit& visit : timeline.visits) lines.emplace_back(visit.line, visit.span);
  for (const Work& work : timeline.work) {
    if (work.kind == WorkKind::Kernel && work.span().start_us < steady.end_us)
      kernels.emplace_back(work.name, work.span());
  }
  return std::min(earliest(lines), earliest(kernels));
}

}  // namespace

std::vector<FoundLoop> find_frame_loops(const Timeline& timeline, double skip_us,
                                        const std::vector<LoopSoFar>& so_far) {
  std::vector<Candidate> candidates = gather_candidates(timeline, skip_us, so_far);
  if (candidates.empty()) return {};
  weigh(candidates, timeline);
  std::vector<FoundLoop> loops;
  for (Candidate& candidate : candidates) {
    if (candidate.so_far == nullptr) continue;
    const double last_us = candidate.so_far->steady.end_us;
    std::vector<double>& ends_us = candidate.pass_ends_us;
    ends_us.erase(ends_us.begin(), std::upper_bound(ends_us.begin(), ends_us.end(), last_us));
    ends_us.insert(ends_us.begin(), last_us);
    loops.push_back({candidate.marker, false, ends_us});
  }
  const Candidate& chosen = choose_marker(candidates);
  if (chosen.so_far != nullptr) {
    sort_by(loops, [&](const FoundLoop& loop) { return loop.marker.key() != chosen.marker.key(); });
    return loops;
  }

  const std::vector<double>& ends_us = chosen.pass_ends_us;
  const std::vector<double> periods_us = gaps_between(ends_us);
  const double slow_us = kSlowFrame * median(periods_us);
  std::size_t warming = 0;
  while (warming < periods_us.size() / 3 && periods_us[warming] > slow_us) ++warming;
  const Span one_frame{ends_us[warming], ends_us[warming + 1]};
  loops.insert(loops.begin(),
               {chosen.marker,
                true,
                {ends_us.begin() + static_cast<std::ptrdiff_t>(warming), ends_us.end()},
                Span{loop_start_us(timeline, one_frame, skip_us), ends_us.front()}.length_us()});
  return loops;
}

}  // namespace jx
