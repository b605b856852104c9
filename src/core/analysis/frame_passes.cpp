#include "core/analysis/frame_passes.hpp"

#include <numeric>

#include "base/sorting.hpp"
#include "base/stats/summary.hpp"
#include "base/text.hpp"
#include "core/analysis/nesting.hpp"
#include "core/analysis/sums.hpp"

namespace jx {
namespace {

using ByKey = std::map<decltype(Marker().key()), Candidate>;

/// Makes one pass of each run of passes that `starts_run` does not part.
template <class StartsRun>
Candidate in_runs(const Candidate& candidate, StartsRun starts_run) {
  Candidate runs{candidate.marker, {}, {}, {}, candidate.so_far};
  for (std::size_t i = 0; i < candidate.passes(); ++i) {
    if (i == 0 || starts_run(i)) runs.add_pass(0, 0, candidate.paths[i]);
    runs.pass_ends_us.back() = candidate.pass_ends_us[i];
    runs.blocked_us.back() += candidate.blocked_us[i];
  }
  return runs;
}

/// A frame's results may be read one by one. Then most of the time is in many gaps far longer than
/// the usual one, and the read after each waits for the network. A hiccup ends in no such wait.
/// Quick passes that are followed by slow ones in a row are one burst too, of warm-up.
void merge_bursts(Candidate& candidate) {
  constexpr double kFarLonger = 4;
  const std::vector<double> gaps_us = gaps_between(candidate.pass_ends_us);
  const double usual_us = median(gaps_us);
  const double usual_call_us = median(candidate.blocked_us);
  std::vector<double> long_us;
  std::size_t waits = 0;
  for (std::size_t i = 0; i < gaps_us.size(); ++i) {
    if (gaps_us[i] <= kFarLonger * usual_us) continue;
    long_us.push_back(gaps_us[i]);
    const bool is_new_pace = i > 0 && gaps_us[i - 1] > kFarLonger * usual_us;
    if (is_new_pace || candidate.blocked_us[i + 1] > kFarLonger * usual_call_us + usual_us) ++waits;
  }
  const auto sum = [](const std::vector<double>& us) {
    return std::accumulate(us.begin(), us.end(), 0.0);
  };
  if (2 * sum(long_us) <= sum(gaps_us) || 2 * waits <= long_us.size()) return;
  const double parting_us = percentile(long_us, 0.9) / 2;
  Candidate bursts = in_runs(candidate, [&](std::size_t i) { return gaps_us[i - 1] > parting_us; });
  // Many passes in a row that each take this long are frames, and the long gaps are late ones.
  constexpr double kSlowPassUs = 300;
  const bool are_frames =
      usual_us > kSlowPassUs && candidate.passes() > kMostPassesInFrame * bursts.passes();
  if (bursts.passes() > kEnoughFrames && !are_frames) candidate = std::move(bursts);
}

/// An inner loop of a few passes, as over an image's tiles, is part of its outer loop's frame.
void merge_inner_loop(Candidate& candidate, const TimelineView& view) {
  const Nesting nesting(view.index, candidate.paths[candidate.passes() / 2]);
  if (nesting.depth() < 2) return;
  std::vector<double> outside_us;
  const auto add = [&](double us, std::uint32_t path) {
    if (path != 0 && !nesting.holds(path)) outside_us.push_back(us);
  };
  for (const std::uint32_t thread : view.crews().at(candidate.marker.crew)) {
    const ThreadEvents& events = view.events().at(thread);
    for (const Visit* visit : events.visits) add(visit->span.start_us, visit->path);
    for (const Enqueue* step : events.steps) add(step->at_us, step->path);
    for (const Look* look : events.looks) add(look->span.end_us, look->path);
  }
  std::sort(outside_us.begin(), outside_us.end());
  Candidate outer = in_runs(candidate, [&](std::size_t i) {
    const auto next =
        std::upper_bound(outside_us.begin(), outside_us.end(), candidate.pass_ends_us[i - 1]);
    return next != outside_us.end() && *next < candidate.pass_ends_us[i];
  });
  if (outer.passes() > kEnoughFrames && comes_once_in_few(outer, candidate))
    candidate = std::move(outer);
}

void add_visits(const std::vector<const Visit*>& visits, bool by_stack, ByKey& by_key,
                std::uint32_t crew) {
  // A pause like this separates frames even where nothing is launched, as in a loop of copies.
  constexpr double kPauseUs = 1000;
  constexpr std::uint64_t kSmallBytes = 4096;
  const Candidate* previous = nullptr;
  for (const Visit* visit : visits) {
    const Marker marker{visit->line,
                        crew,
                        visit->kinds,
                        visit->direction,
                        visit->bytes > 0 && visit->bytes <= kSmallBytes,
                        by_stack ? visit->stack + 1 : 0};
    Candidate& candidate = by_key.try_emplace(marker.key(), Candidate{marker}).first->second;
    if (std::exchange(previous, &candidate) != &candidate || visit->follows_launch ||
        visit->span.start_us - candidate.pass_ends_us.back() > kPauseUs) {
      candidate.add_pass(candidate.passes() > 0 ? candidate.pass_ends_us.back() : 0, 0,
                         visit->path);
    }
    // Calls that overlap, as in a damaged recording, must not make a frame end before the last.
    candidate.pass_ends_us.back() = std::max(candidate.pass_ends_us.back(), visit->span.end_us);
    candidate.blocked_us.back() += visit->blocked_us;
  }
}

/// A pass ends with the range, or with the last of the line's calls in a row.
Candidate named_candidate(const TimelineView& view, std::uint32_t crew, const LoopRules& rules) {
  struct End {
    double us;
    std::uint32_t path;
    bool is_named;
  };
  std::map<std::uint32_t, bool> known;
  std::vector<End> ends;
  const auto add = [&](double us, std::uint32_t path) {
    const auto added = known.try_emplace(path);
    if (added.second) added.first->second = path_has_line(view.index, path, *rules.frame_end);
    if (path != 0) ends.push_back({us, path, added.first->second});
  };
  for (const std::uint32_t thread : view.crews().at(crew)) {
    for (const Visit* visit : view.events().at(thread).visits) add(visit->span.end_us, visit->path);
    for (const Enqueue* step : view.events().at(thread).steps) add(step->at_us, step->path);
  }
  for (const Range& range : view.timeline.ranges) {
    if (view.crew_of(range.thread) == crew && view.index.short_names[range.name] == rules.frame_end)
      ends.push_back({range.span.end_us, 0, true});
  }
  sort_by(ends, [](const End& end) { return end.us; });
  Candidate named{{0, crew}};
  named.marker.is_named = true;
  std::uint32_t path = 0;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const bool is_range = ends[i].path == 0;
    if (!is_range) path = ends[i].path;
    const bool ends_pass = is_range || i + 1 == ends.size() || !ends[i + 1].is_named;
    if (ends[i].is_named && ends_pass && ends[i].us >= rules.skip_us && path != 0)
      named.add_pass(ends[i].us, 1, path);
  }
  return named;
}

void weigh(std::vector<Candidate>& candidates, const TimelineView& view) {
  std::vector<double> kernels_us;
  for (const Work& work : view.timeline.work) {
    if (work.kind == WorkKind::Kernel) kernels_us.push_back(work.span().start_us);
  }
  const auto kernels_before = [&](double us) {
    return static_cast<std::size_t>(std::lower_bound(kernels_us.begin(), kernels_us.end(), us) -
                                    kernels_us.begin());
  };
  for (Candidate& candidate : candidates) {
    if (candidate.passes() < kFewestPasses) continue;
    Marker& marker = candidate.marker;
    if (!marker.is_named) merge_inner_loop(candidate, view);
    if (!marker.is_named) merge_bursts(candidate);
    const std::vector<double>& ends_us = candidate.pass_ends_us;
    marker.path = candidate.paths[candidate.passes() / 2];
    if (marker.is_named) marker.line = view.index.paths[marker.path].back();
    marker.blocked_us = median(candidate.blocked_us);
    marker.period_us = median(gaps_between(ends_us));
    marker.runs_kernels |=
        kernels_before(ends_us.back()) >= kernels_before(ends_us.front()) + candidate.passes() / 2;
  }
}

}  // namespace

void Candidate::add_pass(double end_us, double call_us, std::uint32_t path) {
  pass_ends_us.push_back(end_us);
  blocked_us.push_back(call_us);
  paths.push_back(path);
}

std::vector<double> gaps_between(const std::vector<double>& ends_us) {
  std::vector<double> gaps(ends_us.size() - 1);
  std::transform(ends_us.begin() + 1, ends_us.end(), ends_us.begin(), gaps.begin(), std::minus<>());
  return gaps;
}

bool comes_once_in_few(const Candidate& outer, const Candidate& inner) {
  Sums<std::ptrdiff_t> counts;
  const std::vector<double>& ends_us = inner.pass_ends_us;
  for (std::size_t i = 1; i < outer.passes(); ++i) {
    ++counts[std::upper_bound(ends_us.begin(), ends_us.end(), outer.pass_ends_us[i]) -
             std::upper_bound(ends_us.begin(), ends_us.end(), outer.pass_ends_us[i - 1])];
  }
  const auto usual = counts.greatest();
  return usual.first >= 2 && usual.first <= std::ptrdiff_t{kMostPassesInFrame} &&
         usual.second >= kFewestPasses &&
         usual.second >= 0.8 * static_cast<double>(outer.passes() - 1) &&
         usual.second * static_cast<double>(usual.first) >=
             0.7 * static_cast<double>(inner.passes());
}

bool path_has_line(const Index& index, std::uint32_t path, const std::string& name) {
  return std::any_of(index.paths[path].begin(), index.paths[path].end(), [&](std::uint32_t line) {
    const std::string& id = index.lines[line].id;
    return index.lines[line].file && (ends_with("/" + id, "/" + name) ||
                                      ends_with(name, "/" + id) || ends_with(id, ":" + name));
  });
}

std::vector<Candidate> candidates_of(const TimelineView& view, std::uint32_t crew,
                                     const LoopRules& rules, const std::vector<LoopSoFar>& so_far) {
  std::vector<const Visit*> visits;
  for (const std::uint32_t thread : view.crews().at(crew)) {
    for (const Visit* visit : view.events().at(thread).visits) {
      if (visit->span.start_us >= rules.skip_us && visit->kinds != visit_kind::kLoad)
        visits.push_back(visit);
    }
  }
  sort_by(visits, [](const Visit* visit) { return visit->span.start_us; });
  ByKey by_key;
  for (const bool by_stack : {false, true}) add_visits(visits, by_stack, by_key, crew);
  if (rules.frame_end) {
    const Candidate named = named_candidate(view, crew, rules);
    by_key.emplace(named.marker.key(), named);
  }
  for (const LoopSoFar& loop : so_far) {
    by_key[loop.marker.key()].marker = loop.marker;
    by_key[loop.marker.key()].so_far = &loop;
  }
  std::vector<Candidate> candidates;
  for (auto& entry : by_key) {
    if (entry.second.passes() >= kFewestPasses || entry.second.so_far != nullptr)
      candidates.push_back(std::move(entry.second));
  }
  if (!candidates.empty()) weigh(candidates, view);
  return candidates;
}

}  // namespace jx
