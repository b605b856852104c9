#include "core/analysis/frame_loop.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/stats/summary.hpp"

namespace jx {
namespace {

constexpr std::size_t kFewestPasses = 3;
constexpr double kSlowFrame = 1.5;

/// One kind of call that a thread comes back to at one line. A line such as `model(frame)` can make
/// several kinds. Visits with nothing between them are one pass, as when results are read one by
/// one.
struct Candidate {
  std::size_t line = 0;
  bool is_small_copy = false;
  std::vector<double> pass_ends_us;
  std::vector<double> blocked_us;

  // Typical, not total: one slow pass must not make a line important.
  double weight_us = 0;
  double span_us = 0;
  bool runs_kernels = false;

  std::size_t passes() const { return pass_ends_us.size(); }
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

std::vector<Candidate> gather_candidates(const Timeline& timeline, double skip_us) {
  // A pause like this separates frames even where nothing is launched, as in a loop of copies.
  constexpr double kPauseUs = 1000;
  constexpr std::uint64_t kSmallBytes = 4096;
  std::map<std::tuple<std::size_t, std::uint64_t, unsigned, Direction, bool>, Candidate> by_kind;
  std::unordered_map<std::uint64_t, const Candidate*> previous;
  for (const Visit& visit : timeline.visits) {
    if (visit.span.start_us < skip_us) continue;
    const bool small = visit.bytes > 0 && visit.bytes <= kSmallBytes;
    Candidate& candidate =
        by_kind[std::make_tuple(visit.line, visit.thread, visit.kinds, visit.direction, small)];
    candidate.line = visit.line;
    candidate.is_small_copy = small;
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
    if (entry.second.passes() >= kFewestPasses) candidates.push_back(std::move(entry.second));
  }
  return candidates;
}

void weigh(std::vector<Candidate>& candidates, const Timeline& timeline) {
  std::vector<double> kernels_us;
  for (const TimedWork& work : timeline.work) {
    if (work.kind == WorkKind::Kernel) kernels_us.push_back(work.span.start_us);
  }
  const auto kernels_before = [&](double us) {
    return static_cast<std::size_t>(std::lower_bound(kernels_us.begin(), kernels_us.end(), us) -
                                    kernels_us.begin());
  };
  for (Candidate& candidate : candidates) {
    merge_bursts(candidate);
    const std::vector<double>& ends_us = candidate.pass_ends_us;
    const auto passes = static_cast<double>(candidate.passes());
    candidate.weight_us = median(candidate.blocked_us) * passes;
    candidate.span_us = median(gaps_between(ends_us)) * passes;
    candidate.runs_kernels =
        kernels_before(ends_us.back()) >= kernels_before(ends_us.front()) + candidate.passes() / 2;
  }
}

/// Unless that would leave none.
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
  keep_those(candidates, [](const Candidate& c) { return c.runs_kernels; });
  const double longest_us =
      greatest(candidates, [](const Candidate& c) { return c.span_us; }).span_us;
  keep_those(candidates,
             [&](const Candidate& c) { return c.span_us >= std::min(kLastsUs, longest_us / 10); });
  const Candidate& last =
      greatest(candidates, [](const Candidate& c) { return c.pass_ends_us.back(); });
  const double middle_us = last.pass_ends_us[last.passes() / 2];
  keep_those(candidates, [&](const Candidate& c) { return c.pass_ends_us.back() >= middle_us; });
  keep_those(candidates, [](const Candidate& c) { return c.passes() > kEnoughFrames; });
  // Quick reads of a few bytes are mostly an inner loop, over a frame's results.
  keep_those(candidates, [](const Candidate& c) {
    return !c.is_small_copy || c.weight_us > kQuickCallUs * static_cast<double>(c.passes());
  });
  return greatest(candidates, [](const Candidate& c) { return c.weight_us; });
}

/// The first frame began with the first visit or kernel of those that the steady state has too.
double loop_start_us(const Timeline& timeline, const Span& steady, double skip_us) {
  const auto earliest = [&](const auto& items, auto key_of) {
    std::set<std::size_t> recurring;
    for (const auto& item : items) {
      if (item.span.within(steady).length_us() > 0) recurring.insert(key_of(item));
    }
    for (const auto& item : items) {
      if (item.span.start_us >= skip_us && recurring.count(key_of(item)) != 0)
        return item.span.start_us;
    }
    return steady.start_us;
  };
  std::vector<TimedWork> kernels;
  std::copy_if(timeline.work.begin(), timeline.work.end(), std::back_inserter(kernels),
               [&](const TimedWork& work) {
                 return work.kind == WorkKind::Kernel && work.span.start_us < steady.end_us;
               });
  return std::min(earliest(timeline.visits, [](const Visit& visit) { return visit.line; }),
                  earliest(kernels, [](const TimedWork& work) { return work.name; }));
}

}  // namespace

std::optional<FoundLoop> find_frame_loop(const Timeline& timeline, double skip_us) {
  std::vector<Candidate> candidates = gather_candidates(timeline, skip_us);
  if (candidates.empty()) return std::nullopt;
  weigh(candidates, timeline);
  const Candidate& marker = choose_marker(candidates);
  const std::vector<double>& ends_us = marker.pass_ends_us;
  std::vector<double> periods_us = gaps_between(ends_us);
  const double slow_us = kSlowFrame * median(periods_us);
  std::size_t warming = 0;
  while (warming < periods_us.size() / 3 && periods_us[warming] > slow_us) ++warming;
  periods_us.erase(periods_us.begin(), periods_us.begin() + static_cast<std::ptrdiff_t>(warming));

  FoundLoop loop{marker.line, {ends_us[warming], ends_us.back()}, std::move(periods_us), 0};
  const Span one_frame{ends_us[warming], ends_us[warming + 1]};
  loop.first_frame_us =
      Span{loop_start_us(timeline, one_frame, skip_us), ends_us.front()}.length_us();
  return loop;
}

}  // namespace jx
