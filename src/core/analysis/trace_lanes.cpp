#include "core/analysis/trace_lanes.hpp"

#include <set>
#include <unordered_map>

#include "base/sorting.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "core/analysis/sums.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostCallsOfFrame = 50;
constexpr std::size_t kMostWorkOfFrame = 40;

constexpr std::size_t kMostRangesOfFrame = 50;
constexpr std::size_t kMostThreadsOfFrame = 8;
constexpr double kMostStretchesOfThread = 100;

Span placed_in(const Span& window, const Span& span) {
  const Span part = span.within(window);
  return {part.start_us - window.start_us, part.end_us - window.start_us};
}

/// Adds what a thread did in `part` of the window. Stretches shorter than `visible_us` are joined,
/// under the name of whatever took most of their time.
void add_stretches(TimelineView& view, std::uint32_t thread, const Span& window, const Span& part,
                   double visible_us, std::vector<LaneStretch>& stretches) {
  Sums<Doing> short_us;
  Span joined;
  const auto add_joined = [&] {
    if (short_us.empty()) return;
    const Doing doing = std::exchange(short_us, {}).greatest().first;
    const LaneStretch next{doing.path != 0 ? view.index.name_of_path(doing.path) : kOutsideOwnCode,
                           thread, placed_in(window, joined), doing.activity};
    LaneStretch* last = stretches.empty() ? nullptr : &stretches.back();
    if (last != nullptr && last->thread == thread && last->name == next.name &&
        last->activity == next.activity) {
      last->span.end_us = next.span.end_us;
    } else {
      stretches.push_back(next);
    }
  };
  view.time_of_thread(thread).for_each_within(part, [&](const Span& span, const Doing& doing) {
    if (span.length_us() >= visible_us) add_joined();
    joined = short_us.empty() ? span : joined.with(span);
    short_us[doing] += span.length_us();
    if (joined.length_us() >= visible_us) add_joined();
  });
  add_joined();
}

/// The threads that were on a line of the user's in `span`, the busiest first.
std::vector<std::uint32_t> threads_at_work(TimelineView& view, const Span& span) {
  std::vector<std::pair<double, std::uint32_t>> found;
  for (const auto& thread : view.events()) {
    double awake_us = 0;
    view.time_of_thread(thread.first)
        .for_each_within(span, [&](const Span& part, const Doing& doing) {
          if (doing.path != 0 && doing.activity != Activity::Asleep) awake_us += part.length_us();
        });
    if (awake_us > 0) found.emplace_back(-awake_us, thread.first);
  }
  std::sort(found.begin(), found.end());
  std::vector<std::uint32_t> threads;
  threads.reserve(found.size());
  for (const auto& thread : found) threads.push_back(thread.second);
  return threads;
}

/// What `is_shown` lets through, cut to `window` and timed from its start.
template <class IsShown>
Lanes lanes_within(const TimelineView& view, const Span& window, IsShown is_shown) {
  const Timeline& timeline = view.timeline;
  const Index& index = view.index;
  const auto placed = [&](const Span& span) { return placed_in(window, span); };
  Lanes lanes{{}, {}, window.length_us()};
  std::unordered_map<std::uint32_t, std::uint64_t> places;
  for (const Work& work : timeline.work) {
    if (!is_shown(work.span())) continue;
    places[work.id] = lanes.work.size();
    const bool is_copy = work.kind == WorkKind::Copy;
    lanes.work.push_back({work.kind == WorkKind::Kernel
                              ? index.short_names[work.name]
                              : (is_copy ? "copy of " : "memset of ") + format_bytes(work.size),
                          placed(work.span()), is_copy, work.stream,
                          index.name_of_path(work.path)});
  }
  for (const Visit& visit : timeline.visits) {
    if (!is_shown(visit.span)) continue;
    const Span waiting{visit.span.start_us, visit.span.start_us + visit.wait_us};
    LaneCall call{index.lines[visit.line].id,  visit.thread,      placed(visit.span),
                  placed(waiting).length_us(), visit.transfer_us, {}};
    for (const std::uint32_t id : {visit.last_kernel, visit.last_copy}) {
      if (places.count(id) != 0) call.waited_for.push_back(places[id]);
    }
    lanes.calls.push_back(std::move(call));
  }
  for (const Range& range : timeline.ranges) {
    if (is_shown(range.span))
      lanes.ranges.push_back({index.short_names[range.name], range.thread, placed(range.span)});
  }
  return lanes;
}

template <class Item>
void keep_longest(std::vector<Item>& items, std::size_t most) {
  if (items.size() <= most) return;
  sort_by(items, [](const Item& item) { return -item.span.length_us(); });
  items.resize(most);
  sort_by(items, [](const Item& item) { return item.span.start_us; });
}

/// Work that a call waited for stays by itself, and so does a gap or a piece long enough to see.
void join_short_work(Lanes& lanes) {
  if (lanes.work.size() <= kMostWorkOfFrame) return;
  const double visible_us = lanes.length_us / kMostWorkOfFrame;
  std::set<std::uint64_t> awaited;
  for (const LaneCall& call : lanes.calls) {
    awaited.insert(call.waited_for.begin(), call.waited_for.end());
  }
  std::vector<GpuWork> joined;
  std::vector<std::uint64_t> members;
  std::vector<std::uint64_t> new_places;
  std::map<std::pair<std::uint64_t, bool>, std::size_t> open;  // by stream, and whether it copies
  for (const GpuWork& work : lanes.work) {
    const auto key = std::make_pair(work.stream, work.is_copy);
    const bool alone = awaited.count(new_places.size()) != 0 || work.span.length_us() > visible_us;
    open.erase({work.stream, !work.is_copy});
    const auto group = open.find(key);
    if (!alone && group != open.end() &&
        (work.line.empty() || joined[group->second].line.empty() ||
         joined[group->second].line == work.line) &&
        work.span.start_us - joined[group->second].span.end_us < visible_us / 4) {
      GpuWork& whole = joined[group->second];
      whole.idle_us += Span{whole.span.end_us, work.span.start_us}.length_us();
      whole.span.end_us = std::max(whole.span.end_us, work.span.end_us);
      const std::uint64_t count = ++members[group->second];
      whole.name = work.is_copy ? std::to_string(count) + " copies" : count_of(count, "kernel");
      new_places.push_back(group->second);
      continue;
    }
    new_places.push_back(open[key] = joined.size());
    if (alone) open.erase(key);
    joined.push_back(work);
    members.push_back(1);
  }
  lanes.work = std::move(joined);
  for (LaneCall& call : lanes.calls) {
    for (std::uint64_t& place : call.waited_for) place = new_places[place];
  }
}

}  // namespace

Lanes lanes_until(TimelineView& view, double end_us) {
  const Span window{0, end_us};
  Lanes lanes = lanes_within(view, window, [&](const Span& span) { return span.end_us <= end_us; });
  const Span fresh{view.timeline.dropped_until_us, end_us};
  for (const std::uint32_t thread : threads_at_work(view, fresh))
    add_stretches(view, thread, window, fresh, 0, lanes.stretches);
  return lanes;
}

Lanes lanes_of_frame(TimelineView& view, Span frame) {
  // Rounding must not let in the call that ended the frame before.
  constexpr double kNanosecondUs = 1e-3;
  frame.start_us = std::min(frame.start_us + kNanosecondUs, frame.end_us);
  Lanes lanes = lanes_within(view, frame, [&](const Span& span) {
    return span.end_us > frame.start_us && span.start_us < frame.end_us;
  });
  keep_longest(lanes.calls, kMostCallsOfFrame);
  keep_longest(lanes.ranges, kMostRangesOfFrame);
  std::vector<std::uint32_t> threads = threads_at_work(view, frame);
  threads.resize(std::min(threads.size(), kMostThreadsOfFrame));
  for (const std::uint32_t thread : threads)
    add_stretches(view, thread, frame, frame, frame.length_us() / kMostStretchesOfThread,
                  lanes.stretches);
  join_short_work(lanes);
  return lanes;
}

}  // namespace jx
