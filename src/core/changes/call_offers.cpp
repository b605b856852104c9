// The changes to a loop's launches, syncs and allocations, and the two what-ifs.

#include "core/changes/offer.hpp"

namespace jx {
namespace {

/// With fewer launches than this, a graph is not worth a word.
constexpr std::size_t kFewestInGraph = 8;

/// A line computes if that takes this share of the frame.
constexpr double kLeastComputingShare = 0.03;

template <class Holds>
void remove_calls(ReelSteps& steps, Holds holds) {
  for (ReelStep& step : steps) {
    if (holds(step)) remove_call(step);
  }
}

/// The syncs that no copy needs, by their places. A frame keeps its last wait.
std::vector<std::size_t> needless_syncs(const ReelSteps& steps) {
  std::vector<std::size_t> places;
  bool has_copy_in_flight = false;
  bool follows_copy = false;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const ReelStep& step = steps[i];
    if (step.crosses()) has_copy_in_flight = !step.waits && !step.is_pageable;
    if (step.crosses() || step.is_launch()) follows_copy = step.crosses();
    if (!step.is_sync() || !step.waits) continue;
    const bool is_needed =
        has_copy_in_flight || follows_copy || step.ends_result || step.kind == CallKind::SyncEvent;
    if (!is_needed) places.push_back(i);
    has_copy_in_flight = false;
  }
  return places;
}

/// Steps that one graph can stand for, from its first launch to its last.
struct Capture {
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t launches = 0;
};

/// `computing` has the paths on which the CPU does more than make calls.
std::vector<Capture> captures_in(const ReelSteps& steps, const std::set<std::uint32_t>& computing) {
  std::vector<Capture> captures;
  Capture open;
  for (std::size_t i = 0; i <= steps.size(); ++i) {
    const ReelStep* step = i < steps.size() ? &steps[i] : nullptr;
    if (step == nullptr || step->waits || step->crosses() || step->allocates() ||
        step->ends_frame || step->ends_result || step->kind == CallKind::GraphLaunch ||
        (step->is_in_long_gap && computing.count(step->path) != 0)) {
      if (open.launches >= kFewestInGraph) captures.push_back(open);
      open = {};
    } else if (step->is_launch() || step->kind == CallKind::Copy) {
      open = {open.launches == 0 ? i : open.first, i, open.launches + 1};
    }
  }
  return captures;
}

void replace_by_graph(const Capture& capture, const std::set<std::uint32_t>& computing,
                      const Setting& setting, ReelSteps& steps) {
  // The line of the first launch also prepares it, and that of the last tidies up.
  const auto is_part = [&](std::size_t i, std::size_t launch) {
    return steps[i].is_stretch() && !steps[i].ends_result && steps[i].path == steps[launch].path &&
           computing.count(steps[i].path) == 0;
  };
  std::size_t first = capture.first;
  std::size_t last = capture.last;
  while (first > 0 && is_part(first - 1, capture.first)) --first;
  while (last + 1 < steps.size() && is_part(last + 1, capture.last)) ++last;
  for (std::size_t i = first; i <= last; ++i) {
    ReelStep& step = steps[i];
    step.us = 0;
    step.delay_us = std::min(step.delay_us, 0.0);
    if (step.kind == CallKind::Launch) step.gap_us = setting.graph_gap_us();
  }
  steps[capture.first].delay_us = setting.launch_us();
  steps[capture.first].us =
      setting.graph_launch_us(static_cast<double>(capture.launches)) + setting.framework_us();
}

/// What the captures of one frame hold, and what ends them.
struct CaptureTally {
  double calls = 0;
  Sums<std::uint32_t> launches;  ///< By path.
  Sums<std::pair<Remark, std::uint32_t>> obstacles;

  void add(const ReelSteps& steps, const Capture& capture, double weight) {
    calls += weight * static_cast<double>(capture.launches);
    for (std::size_t i = capture.first; i <= capture.last; ++i) {
      if (steps[i].is_launch()) launches[steps[i].path] += weight;
    }
    const auto next =
        std::find_if(steps.begin() + static_cast<std::ptrdiff_t>(capture.last), steps.end(),
                     [](const ReelStep& step) {
                       return step.waits || step.allocates() || step.crosses() || step.ends_frame;
                     });
    if (next == steps.end() || next->is_result || next->ends_frame) return;
    obstacles[{next->allocates() ? Remark::AllocatesInGraph : Remark::WaitsInGraph, next->path}] +=
        weight;
  }
};

bool launches_vary(const Reels& reels) {
  std::map<std::size_t, std::size_t> frames;  // by their launches
  for (const Reel& reel : reels) {
    std::size_t launches = 0;
    for (const ReelStep& step : reel.crews[0]) {
      launches += step.is_launch() ? 1 : 0;
      if (step.ends_frame) ++frames[std::exchange(launches, 0)];
    }
  }
  return frames.size() > 1;
}

}  // namespace

void offer_allocate_once(const TracedLoop& loop, std::vector<Offer>& offers) {
  const Sums<std::uint32_t> paths = per_path(
      loop.reels, [](const ReelStep& step) { return step.allocates() ? step.us + 1e-3 : 0; });
  Offer offer{ChangeId::AllocateOnce};
  offer.count = per_frame(loop.reels, [](const ReelStep& step) { return step.allocates(); });
  if (offer.count < 0.5) return;
  place_offer(paths, offer);
  offer.edit = [](Reel& reel, const Setting&) {
    remove_calls(reel.crews[0], [](const ReelStep& step) { return step.allocates(); });
  };
  offers.push_back(offer);
}

void offer_drop_sync(const TracedLoop& loop, std::vector<Offer>& offers) {
  Sums<std::uint32_t> paths;
  for (const Reel& reel : loop.reels) {
    for (const std::size_t place : needless_syncs(reel.crews[0])) {
      const ReelStep& sync = reel.crews[0][place];
      if (sync.is_counted) paths[sync.path] += reel.weight;
    }
  }
  const double results =
      per_frame(loop.reels, [](const ReelStep& step) { return step.ends_result; });
  if (paths.greatest().second < 0.5 || results < 0.5) return;
  Offer offer{ChangeId::DropSync};
  place_offer(paths, offer);
  offer.edit = [](Reel& reel, const Setting&) {
    for (const std::size_t place : needless_syncs(reel.crews[0])) remove_call(reel.crews[0][place]);
  };
  offers.push_back(offer);
}

void offer_graph(const TracedLoop& loop, std::vector<Offer>& offers) {
  Sums<std::uint32_t> own_us = computing_us(loop.reels);
  own_us += per_path(loop.reels, [](const ReelStep& step) { return step.is_asleep ? step.us : 0; });
  std::set<std::uint32_t> computing;
  for (const auto& path : own_us) {
    if (path.second > kLeastComputingShare * loop.frame_us) computing.insert(path.first);
  }
  CaptureTally tally;
  for (const Reel& reel : loop.reels) {
    const ReelSteps& steps = reel.crews[0];
    for (const Capture& capture : captures_in(steps, computing)) {
      if (steps[capture.first].is_counted) tally.add(steps, capture, reel.weight);
    }
  }
  Offer offer{ChangeId::Graph};
  offer.count = tally.calls;
  if (offer.count < kFewestInGraph / 2.0) return;
  place_offer(tally.launches, offer);
  for (const auto& obstacle : tally.obstacles) {
    if (obstacle.second > 0.5) offer.obstacles.push_back(obstacle.first);
  }
  if (launches_vary(loop.reels)) offer.obstacles.emplace_back(Remark::LaunchesVary, 0);
  offer.wanted.calls = true;
  offer.edit = [=](Reel& reel, const Setting& setting) {
    for (const Capture& capture : captures_in(reel.crews[0], computing))
      replace_by_graph(capture, computing, setting, reel.crews[0]);
  };
  offers.push_back(offer);
}

void offer_own_stream(const TracedLoop& loop, std::vector<Offer>& offers) {
  if (!loop.shares_stream) return;
  Offer offer{ChangeId::OwnStream};
  offer.path =
      per_path(loop.reels, [](const ReelStep& step) { return step.is_result; }).greatest().first;
  if (others_fill_gpu(loop))
    offer.no_figure = loop.timed_by_events ? Remark::NeedsKernelTimes : Remark::KernelsFillGpu;
  offer.edit = [](Reel& reel, const Setting&) {
    for (std::size_t crew = 0; crew < reel.crews.size(); ++crew) {
      Id last_stream = 0;
      for (ReelStep& step : reel.crews[crew]) {
        // A handle is a multiple of four, and no address is this high.
        step.stream = step.stream << 2U | Id{crew + 1} << 56U;
        step.flags |= call_flag::kNonBlocking;
        if (step.is_launch() || step.kind == CallKind::Copy) last_stream = step.stream;
        if (step.kind != CallKind::SyncDevice || last_stream == 0) continue;
        step.kind = CallKind::SyncStream;
        step.stream = last_stream;
      }
    }
  };
  offers.push_back(offer);
}

void offer_faster_line(const TracedLoop& loop, std::vector<Offer>& offers) {
  Sums<std::uint32_t> by_line;
  std::map<std::uint32_t, std::uint32_t> paths;
  for (const auto& path : computing_us(loop.reels)) {
    const Path& lines = loop.index.paths[path.first];
    if (lines.empty() || !loop.index.lines[lines.back()].file) continue;
    by_line[lines.back()] += path.second;
    paths[lines.back()] = path.first;
  }
  const auto costliest = by_line.greatest();
  if (costliest.second < kLeastComputingShare * loop.frame_us) return;
  Offer offer{ChangeId::FasterLine, "", paths[costliest.first]};
  offer.edit = [&index = loop.index, line = costliest.first](Reel& reel, const Setting& setting) {
    for (ReelStep& step : reel.crews[0]) {
      const Path& lines = index.paths[step.path];
      // Samples place the line's time, and can give it a little of its neighbours'.
      if (step.is_in_long_gap && !step.is_asleep && !lines.empty() && lines.back() == line)
        step.us *= setting.pick(0.02, 0, 0);
    }
  };
  offers.push_back(offer);
}

void offer_faster_gpu(const TracedLoop& loop, std::vector<Offer>& offers) {
  const Sums<std::uint32_t> paths = per_path(loop.reels, [](const ReelStep& step) {
    return step.is_launch() ? step.work_us + step.likely_us : 0;
  });
  if (paths.empty()) return;
  offers.push_back(
      {ChangeId::FasterGpu, "", paths.greatest().first, [](Reel& reel, const Setting&) {
         for (ReelSteps& steps : reel.crews) {
           for (ReelStep& step : steps) step.work_us /= step.is_launch() ? 2 : 1;
         }
       }});
}

}  // namespace jx
