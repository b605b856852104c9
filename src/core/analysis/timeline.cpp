#include "core/analysis/timeline.hpp"

#include "base/sorting.hpp"
#include "base/stats/summary.hpp"

namespace jx {
namespace {

constexpr std::size_t kStepsAPiece = 2;

std::size_t weight_of(const Visit& visit) {
  return 4 + visit.waited_us.size() / 8;
}

/// The other calls come with a step or a visit, whose weight bounds them too.
std::size_t weight_of(const TimedCall& call) {
  return call.kind > CallKind::Memset && !Call::may_block(call.kind, call.flags) ? 1 : 0;
}

template <class Item, class Holds>
void erase_those(std::vector<Item>& items, Holds holds) {
  items.erase(std::remove_if(items.begin(), items.end(), holds), items.end());
}

/// A long sleep is recorded in pieces, and only the last can say who ended it. And a stack cannot
/// be read while it changes, so such a look takes the line of the next.
void fill_in_from_next(std::vector<Look>& looks) {
  constexpr double kShortestPieceUs = 50e3;
  std::map<std::uint32_t, const Look*> next;  // by thread
  for (auto look = looks.rbegin(); look != looks.rend(); ++look) {
    if (look->kind == SampleKind::Tick) continue;
    const Look* later = std::exchange(next[look->thread], &*look);
    if (later == nullptr || later->kind != look->kind) continue;
    if (look->kind == SampleKind::Running && look->path == 0) look->path = later->path;
    if (look->woken_by == 0 && look->path == later->path &&
        look->span.length_us() > kShortestPieceUs)
      look->woken_by = later->woken_by;
  }
}

}  // namespace

void Timeline::add(Visit visit) {
  weight += weight_of(visit);
  visits.push_back(std::move(visit));
}

void Timeline::add(const Work& done) {
  ++weight;
  work.push_back(done);
}

void Timeline::add(const Enqueue& step) {
  steps.push_back(step);
  if (steps.size() % kStepsAPiece == 0) ++weight;
}

void Timeline::add(const TimedCall& call) {
  weight += weight_of(call);
  calls.push_back(call);
}

void Timeline::add(const Look& look) {
  ++weight;
  looks.push_back(look);
}

void Timeline::add(const Range& range) {
  ++weight;
  ranges.push_back(range);
}

void Timeline::sort() {
  sort_by(visits, [](const Visit& visit) { return visit.span.start_us; });
  sort_by(work, [](const Work& done) { return done.start_ns; });
  sort_by(steps, [](const Enqueue& step) { return step.at_us; });
  sort_by(calls, [](const TimedCall& call) { return call.span.start_us; });
  sort_by(looks, [](const Look& look) { return look.span.end_us; });
  fill_in_from_next(looks);
  sort_by(ranges, [](const Range& range) { return range.span.start_us; });
}

double Timeline::middle_us() const {
  std::vector<double> ends_us = gather(steps, [](const Enqueue& step) { return step.at_us; });
  for (const TimedCall& call : calls) {
    if (weight_of(call) != 0) ends_us.push_back(call.span.end_us);
  }
  for (const Look& look : looks) ends_us.push_back(look.span.end_us);
  for (const Range& range : ranges) ends_us.push_back(range.span.end_us);
  for (const Work& done : work) ends_us.push_back(done.span().end_us);
  for (const Visit& visit : visits) ends_us.push_back(visit.span.end_us);
  const Span choice{percentile(ends_us, 0.25), percentile(ends_us, 0.5)};
  // A cut at the end of a visit leaves the visit with the work that it waited for.
  for (auto visit = visits.rbegin(); visit != visits.rend(); ++visit) {
    const double end_us = visit->span.end_us;
    if (end_us >= choice.start_us && end_us <= choice.end_us) return end_us;
  }
  return choice.end_us;
}

void Timeline::drop_until(double us) {
  dropped_until_us = std::max(dropped_until_us, us);
  std::map<std::uint32_t, double> last_us;
  const auto drops = [&](double end_us, std::uint32_t thread, std::uint32_t path) {
    if (end_us <= us && path != 0 && end_us >= last_us[thread]) {
      last_us[thread] = end_us;
      last_dropped[thread] = path;
    }
    return end_us <= us;
  };
  erase_those(visits,
              [&](const Visit& one) { return drops(one.span.end_us, one.thread, one.path); });
  erase_those(steps, [&](const Enqueue& one) { return drops(one.at_us, one.thread, one.path); });
  erase_those(work, [&](const Work& done) { return done.span().end_us <= us; });
  erase_those(calls, [&](const TimedCall& call) { return call.span.end_us <= us; });
  erase_those(looks, [&](const Look& look) { return look.span.end_us <= us; });
  erase_those(ranges, [&](const Range& range) { return range.span.end_us <= us; });
  weight = work.size() + steps.size() / kStepsAPiece + looks.size() + ranges.size();
  for (const Visit& visit : visits) weight += weight_of(visit);
  for (const TimedCall& call : calls) weight += weight_of(call);
}

std::uint32_t ThreadNumbers::of(std::uint32_t thread) {
  const auto added = numbers_.try_emplace(thread, timeline_.process_of.size());
  if (added.second) timeline_.process_of.push_back(process_);
  return added.first->second;
}

}  // namespace jx
