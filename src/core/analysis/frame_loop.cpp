#include "core/analysis/frame_loop.hpp"

#include "base/sorting.hpp"
#include "base/stats/summary.hpp"
#include "core/analysis/frame_stats.hpp"
#include "core/analysis/nesting.hpp"

namespace jx {
namespace {

using Choice = std::vector<const Candidate*>;

/// Keeps the candidates for which `holds` is true, unless that would leave none.
template <class Holds>
void keep_those(Choice& candidates, Holds holds) {
  const auto others = std::stable_partition(candidates.begin(), candidates.end(),
                                            [&](const Candidate* one) { return holds(*one); });
  if (others != candidates.begin()) candidates.erase(others, candidates.end());
}

template <class Figure>
const Candidate& greatest(const Choice& candidates, Figure figure) {
  return **std::max_element(
      candidates.begin(), candidates.end(),
      [&](const Candidate* a, const Candidate* b) { return figure(*a) < figure(*b); });
}

/// Building or loading a model is a loop too, and so is saving the results. The frame loop is the
/// last that runs kernels and lasts, and its frame ends at the call that blocks most.
const Candidate& choose_marker(Choice candidates) {
  constexpr double kLastsUs = 200e3;
  constexpr double kQuickCallUs = 200;
  keep_those(candidates, [](const Candidate& c) { return c.marker.is_named; });
  keep_those(candidates,
             [](const Candidate& c) { return c.marker.stack == 0 || c.so_far != nullptr; });
  keep_those(candidates, [](const Candidate& c) { return c.marker.runs_kernels; });
  // A first pass allocates again and again as it starts its libraries.
  const auto first_us = [](const Candidate& c) { return c.pass_ends_us.front(); };
  const double latest_us = first_us(greatest(candidates, first_us));
  keep_those(candidates, [&](const Candidate& c) {
    return c.marker.kinds != visit_kind::kAllocation || c.all_passes() > kEnoughFrames ||
           c.pass_ends_us.back() >= latest_us;
  });
  const double longest_us =
      greatest(candidates, [](const Candidate& c) { return c.span_us(); }).span_us();
  keep_those(candidates, [&](const Candidate& c) {
    // A few slow passes at the end are more often a check of the results, which loads its kernels.
    return c.span_us() >=
           std::min(kLastsUs, longest_us / (c.all_passes() > kEnoughFrames ? 10 : 1));
  });
  const Candidate& last =
      greatest(candidates, [](const Candidate& c) { return c.pass_ends_us.back(); });
  const double middle_us = last.middle_us.value_or(last.pass_ends_us[last.passes() / 2]);
  keep_those(candidates, [&](const Candidate& c) { return c.pass_ends_us.back() >= middle_us; });
  keep_those(candidates, [](const Candidate& c) { return c.all_passes() > kEnoughFrames; });
  // Quick reads of a few bytes are mostly an inner loop, over a frame's results.
  keep_those(candidates, [](const Candidate& c) {
    return !c.marker.is_small_copy || c.marker.blocked_us > kQuickCallUs;
  });
  return greatest(candidates, [](const Candidate& c) { return c.weight_us(); });
}

/// The call that blocks most may be one that a frame makes several times in an inner loop, as for
/// each crop, or only now and then under an `if`. The source tells which call every frame makes.
const Candidate& in_every_frame(const Candidate& chosen, const std::vector<Candidate>& candidates,
                                const Index& index) {
  if (std::min(chosen.paths.size(), chosen.passes()) < kFewestPasses) return chosen;
  // One helper's line may serve both loops.
  const std::set<std::uint32_t> paths(
      chosen.paths.begin() + static_cast<std::ptrdiff_t>(chosen.paths.size() / 2),
      chosen.paths.end() - 1);
  const Nesting own(index, *std::max_element(paths.begin(), paths.end(), [&](auto a, auto b) {
                      return Nesting(index, a).depth() < Nesting(index, b).depth();
                    }));
  const Span span{chosen.pass_ends_us.front(), chosen.pass_ends_us.back()};
  Choice better;
  for (const Candidate& other : candidates) {
    if (other.passes() <= kEnoughFrames || other.marker.stack == 0) continue;
    const Nesting its(index, other.marker.path);
    const Span shared = Span{other.pass_ends_us.front(), other.pass_ends_us.back()}.within(span);
    if (its.depth() == 0 || its.is_conditional() || shared.length_us() < 0.7 * span.length_us())
      continue;
    const double times = static_cast<double>(chosen.passes()) / static_cast<double>(other.passes());
    const bool is_as_often = times > 0.9 && times < 1.1;
    const bool is_outside =
        its.depth() < own.depth() && !own.holds(other.marker.path) && times <= kMostPassesInFrame;
    const bool is_beside = own.is_conditional() && its.depth() == own.depth() &&
                           own.holds(other.marker.path) && times < 1;
    if (!is_as_often && (is_outside || is_beside)) better.push_back(&other);
  }
  if (better.empty()) return chosen;
  keep_those(better, [](const Candidate& c) { return c.so_far != nullptr; });
  return greatest(better, [](const Candidate& c) { return c.marker.blocked_us; });
}

/// A line may block several times in a frame: from several places in a library, or again and again
/// after one upload.
const Candidate& whole_frame_of(const Candidate& chosen, const std::vector<Candidate>& candidates) {
  const Marker& own = chosen.marker;
  Choice outer;
  for (const Candidate& other : candidates) {
    Marker any_stack = other.marker;
    any_stack.stack = 0;
    const bool is_upload = other.marker.direction == Direction::ToDevice &&
                           !other.marker.is_small_copy && other.marker.line == own.line;
    if ((any_stack.key() == own.key() || is_upload) && comes_once_in_few(other, chosen))
      outer.push_back(&other);
  }
  if (outer.empty()) return chosen;
  keep_those(outer, [](const Candidate& c) { return c.so_far != nullptr; });
  keep_those(outer, [](const Candidate& c) { return c.marker.direction != Direction::ToDevice; });
  return greatest(outer, [](const Candidate& c) { return c.marker.blocked_us; });
}

/// A warm-up or a last check may reach the loop's own call from another line.
std::vector<double> own_passes_of(const Candidate& chosen) {
  const auto at = [&](std::size_t tenths) {
    return chosen.paths.begin() + static_cast<std::ptrdiff_t>((chosen.passes() * tenths + 9) / 10);
  };
  const std::set<std::uint32_t> own(at(5) - 1, at(9));
  std::size_t first = 0;
  std::size_t end = chosen.passes();
  while (own.count(chosen.paths[first]) == 0) ++first;
  while (own.count(chosen.paths[end - 1]) == 0) --end;
  if (end - first < kFewestPasses || chosen.marker.is_named) return chosen.pass_ends_us;
  return {chosen.pass_ends_us.begin() + static_cast<std::ptrdiff_t>(first),
          chosen.pass_ends_us.begin() + static_cast<std::ptrdiff_t>(end)};
}

std::size_t frames_of_warm_up(const std::vector<double>& periods_us) {
  constexpr std::size_t kMostBeforeStall = 20;
  const double usual_us = median(periods_us);
  std::size_t warming = 0;
  for (std::size_t i = 0; i + 2 < periods_us.size() && i < kMostBeforeStall; ++i) {
    if (periods_us[i] <= usual_us + kStallUs) continue;
    warming = i + 1;
    break;
  }
  const std::size_t most = warming + (periods_us.size() - warming) / 3;
  while (warming < most && periods_us[warming] > kSlowFrame * usual_us) ++warming;
  return warming;
}

/// The first frame began with the first visit or kernel of those that the steady state has too.
/// Where frames end at their upload, its kernels come only after the first pass.
Span first_frame_of(const Candidate& chosen, const Timeline& timeline, const Span& steady,
                    double skip_us) {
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
  const double kernel_us = earliest(kernels);
  const bool is_just_begun = chosen.marker.direction == Direction::ToDevice &&
                             chosen.marker.runs_kernels && kernel_us >= chosen.pass_ends_us[0];
  return {std::min(earliest(lines), kernel_us), chosen.pass_ends_us[is_just_begun ? 1 : 0]};
}

}  // namespace

std::vector<FoundLoop> find_frame_loops(const TimelineView& view, std::uint32_t crew,
                                        const LoopRules& rules,
                                        const std::vector<LoopSoFar>& so_far) {
  std::vector<Candidate> candidates = candidates_of(view, crew, rules, so_far);
  if (candidates.empty()) return {};
  std::vector<FoundLoop> loops;
  for (Candidate& candidate : candidates) {
    if (candidate.so_far == nullptr) continue;
    const double last_us = candidate.so_far->steady.end_us;
    std::vector<double>& ends_us = candidate.pass_ends_us;
    ends_us.erase(ends_us.begin(), std::upper_bound(ends_us.begin(), ends_us.end(), last_us));
    ends_us.insert(ends_us.begin(), last_us);
    loops.push_back({candidate.marker, false, ends_us});
  }
  const Candidate& line = choose_marker(pointers_to(candidates));
  // A pool's threads have stacks of their own.
  const bool stands = line.marker.is_named || view.crews().at(crew).size() > 1;
  const Candidate& chosen =
      stands ? line : whole_frame_of(in_every_frame(line, candidates, view.index), candidates);
  if (chosen.so_far != nullptr) {
    sort_by(loops, [&](const FoundLoop& loop) { return loop.marker.key() != chosen.marker.key(); });
    return loops;
  }

  const std::vector<double> ends_us = own_passes_of(chosen);
  const std::size_t warming = frames_of_warm_up(gaps_between(ends_us));
  const Span one_frame{ends_us[warming], ends_us[warming + 1]};
  loops.insert(loops.begin(),
               {chosen.marker,
                true,
                {ends_us.begin() + static_cast<std::ptrdiff_t>(warming), ends_us.end()},
                first_frame_of(chosen, view.timeline, one_frame, rules.skip_us).length_us()});
  return loops;
}

std::size_t main_loop_of(const std::vector<LoopSoFar>& loops) {
  std::vector<Candidate> candidates;
  for (const LoopSoFar& loop : loops) {
    candidates.push_back({loop.marker, {}, {}, {}, &loop});
    candidates.back().pass_ends_us = {loop.steady.end_us};
    candidates.back().middle_us = (loop.steady.start_us + loop.steady.end_us) / 2;
  }
  return static_cast<std::size_t>(choose_marker(pointers_to(candidates)).so_far - loops.data());
}

}  // namespace jx
