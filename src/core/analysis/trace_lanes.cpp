#include "core/analysis/trace_lanes.hpp"

#include <set>
#include <unordered_map>

#include "base/sorting.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostCallsOfFrame = 50;
constexpr std::size_t kMostWorkOfFrame = 40;

/// What `is_shown` lets through, cut to `window` and timed from its start.
template <class IsShown>
Lanes lanes_within(const Timeline& timeline, const Index& index, const Span& window,
                   IsShown is_shown) {
  const auto placed = [&](const Span& span) {
    const Span part = span.within(window);
    return Span{part.start_us - window.start_us, part.end_us - window.start_us};
  };
  Lanes lanes{{}, {}, window.length_us()};
  std::unordered_map<std::uint32_t, std::uint64_t> places;
  for (const Work& work : timeline.work) {
    if (!is_shown(work.span())) continue;
    places[work.id] = lanes.work.size();
    const bool is_copy = work.kind == WorkKind::Copy;
    lanes.work.push_back({work.kind == WorkKind::Kernel
                              ? index.short_names[work.name]
                              : (is_copy ? "copy of " : "memset of ") + format_bytes(work.size),
                          placed(work.span()), is_copy, work.stream});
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
  return lanes;
}

void keep_longest_calls(std::vector<LaneCall>& calls) {
  if (calls.size() <= kMostCallsOfFrame) return;
  sort_by(calls, [](const LaneCall& call) { return -call.span.length_us(); });
  calls.resize(kMostCallsOfFrame);
  sort_by(calls, [](const LaneCall& call) { return call.span.start_us; });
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
        work.span.start_us - joined[group->second].span.end_us < visible_us / 4) {
      GpuWork& whole = joined[group->second];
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

Lanes lanes_until(const Timeline& timeline, const Index& index, double end_us) {
  return lanes_within(timeline, index, {0, end_us},
                      [&](const Span& span) { return span.end_us <= end_us; });
}

Lanes lanes_of_frame(const Timeline& timeline, const Index& index, Span frame) {
  // Rounding must not let in the call that ended the frame before.
  constexpr double kNanosecondUs = 1e-3;
  frame.start_us = std::min(frame.start_us + kNanosecondUs, frame.end_us);
  Lanes lanes = lanes_within(timeline, index, frame, [&](const Span& span) {
    return span.end_us > frame.start_us && span.start_us < frame.end_us;
  });
  keep_longest_calls(lanes.calls);
  join_short_work(lanes);
  return lanes;
}

}  // namespace jx
