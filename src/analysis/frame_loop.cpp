#include "analysis/frame_loop.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "stats/summary.hpp"

namespace jx {
namespace {

constexpr std::size_t kFewestPasses = 3;
constexpr double kSmallestShare = 0.1;
constexpr double kSlowFrame = 1.5;

/// A line that is come back to. Visits with no other line and no launch between them are one pass,
/// as when a frame's results are read one by one.
struct Candidate {
  std::size_t line = 0;
  std::vector<double> pass_ends_us;
  std::vector<double> blocked_us;

  /// Typical, not total: one slow pass must not make a line important.
  double weight_us = 0;
  double span_us = 0;
};

std::vector<Candidate> gather_candidates(const Timeline& timeline, double skip_us) {
  // A pause like this separates frames even where nothing is launched, as in a loop of copies.
  constexpr double kPauseUs = 1000;
  std::map<std::size_t, Candidate> by_line;
  std::unordered_map<std::uint64_t, const Visit*> previous;
  for (const Visit& visit : timeline.visits) {
    if (visit.span.start_us < skip_us) continue;
    const Visit* before = std::exchange(previous[visit.thread], &visit);
    Candidate& candidate = by_line[visit.line];
    if (before == nullptr || before->line != visit.line || visit.follows_launch ||
        visit.span.start_us - before->span.end_us > kPauseUs) {
      candidate.pass_ends_us.push_back(0);
      candidate.blocked_us.push_back(0);
    }
    candidate.pass_ends_us.back() = visit.span.end_us;
    candidate.blocked_us.back() += visit.blocked_us;
  }
  std::vector<Candidate> candidates;
  for (auto& entry : by_line) {
    Candidate& candidate = entry.second;
    if (candidate.pass_ends_us.size() < kFewestPasses) continue;
    candidate.line = entry.first;
    std::sort(candidate.pass_ends_us.begin(), candidate.pass_ends_us.end());
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

std::vector<double> gaps_between(const std::vector<double>& ends_us) {
  std::vector<double> gaps(ends_us.size() - 1);
  std::transform(ends_us.begin() + 1, ends_us.end(), ends_us.begin(), gaps.begin(), std::minus<>());
  return gaps;
}

/// Drops the candidates whose figure is a small share of the largest.
void keep_large(std::vector<Candidate>& candidates, double Candidate::*figure) {
  double largest = 0;
  for (const Candidate& candidate : candidates) largest = std::max(largest, candidate.*figure);
  candidates.erase(
      std::remove_if(candidates.begin(), candidates.end(),
                     [&](const Candidate& c) { return c.*figure < kSmallestShare * largest; }),
      candidates.end());
}

/// Loading a model is a loop too, so the frame loop is the last that lasts. Of its lines that
/// matter, the one with the fewest passes is outermost.
const Candidate& choose_marker(std::vector<Candidate>& candidates) {
  for (Candidate& candidate : candidates) {
    const auto passes = static_cast<double>(candidate.pass_ends_us.size());
    candidate.weight_us = median(candidate.blocked_us) * passes;
    candidate.span_us = median(gaps_between(candidate.pass_ends_us)) * passes;
  }
  const auto has_many = [](const Candidate& c) { return c.pass_ends_us.size() > kEnoughFrames; };
  if (std::any_of(candidates.begin(), candidates.end(), has_many)) {
    candidates.erase(std::stable_partition(candidates.begin(), candidates.end(), has_many),
                     candidates.end());
  }
  keep_large(candidates, &Candidate::span_us);
  const Candidate& last = *std::max_element(candidates.begin(), candidates.end(),
                                            [](const Candidate& a, const Candidate& b) {
                                              return a.pass_ends_us.back() < b.pass_ends_us.back();
                                            });
  const double middle_us = last.pass_ends_us[last.pass_ends_us.size() / 2];
  candidates.erase(
      std::remove_if(candidates.begin(), candidates.end(),
                     [&](const Candidate& c) { return c.pass_ends_us.back() < middle_us; }),
      candidates.end());
  keep_large(candidates, &Candidate::weight_us);
  // A pass or two more or less is only where the recording was cut, so then the weightier wins.
  const Candidate* chosen = &candidates.front();
  for (const Candidate& candidate : candidates) {
    const double ratio = static_cast<double>(candidate.pass_ends_us.size()) /
                         static_cast<double>(chosen->pass_ends_us.size());
    if (ratio < 0.8 || (ratio < 1.25 && candidate.weight_us > chosen->weight_us))
      chosen = &candidate;
  }
  return *chosen;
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
