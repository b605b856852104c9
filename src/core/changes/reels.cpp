#include "core/changes/reels.hpp"

#include "base/sorting.hpp"
#include "base/stats/summary.hpp"
#include "base/units.hpp"
#include "core/analysis/backlog.hpp"
#include "core/analysis/loop_summary.hpp"
#include "core/changes/replay.hpp"

namespace jx {
namespace {

// Longer than these, something that we cannot see held the GPU or the call up. The replay leaves
// that time out, and so misses the traced rate.
constexpr double kLongestDelayUs = 200;
constexpr double kLongestWakeUs = 1500;

/// Work that had less than this ahead of it may still have been on its way to the GPU.
constexpr double kSureBacklogUs = 10;

/// The driver sends a pageable upload of up to this size along with the call.
constexpr std::uint64_t kLargestInlineUpload = 64 * kKiB;

constexpr double kSlackUs = static_cast<double>(kClockSlackNs) / 1e3;

Direction direction_of(const ExcerptStep& step) {
  const auto is_host = [](MemoryKind kind) {
    return !is_gpu_only(kind) && kind != MemoryKind::Managed;
  };
  if (step.kind != CallKind::Copy || is_host(step.to) == is_host(step.from))
    return Direction::OnDevice;
  return is_host(step.to) ? Direction::ToHost : Direction::ToDevice;
}

bool is_held(const ExcerptStep& step, double ready_us) {
  using namespace call_flag;
  const auto has = [&](std::uint32_t flag) { return (step.flags & flag) != 0; };
  if (has(kInCapture | kGaveUp | kStreamOrdered)) return false;
  if (step.kind >= CallKind::SyncStream && step.kind <= CallKind::SyncDevice) return true;
  const bool outlasted_work = ready_us <= step.span.end_us + kSlackUs;
  if (step.kind == CallKind::Free || step.kind == CallKind::Interop) return outlasted_work;
  if ((step.kind != CallKind::Copy && step.kind != CallKind::Memset) || step.pieces == 0)
    return false;
  const CopyWait wait = wait_of_copy(step.from, step.to, has(kSynchronous));
  if (wait == CopyWait::Staging) return step.size > kLargestInlineUpload && outlasted_work;
  return wait != CopyWait::Nothing;
}

/// Works out one excerpt's steps, by putting its calls through a graph with their traced times.
class ReelMaker {
 public:
  ReelMaker(const Excerpt& excerpt, bool timed_by_events)
      : excerpt_(excerpt), timed_by_events_(timed_by_events) {}

  Reel make() {
    std::vector<std::pair<const ExcerptStep*, ReelStep*>> calls;
    reel_.crews.resize(excerpt_.crews.size());
    for (std::size_t crew = 0; crew < reel_.crews.size(); ++crew) {
      reel_.crews[crew].reserve(excerpt_.crews[crew].size());
      std::size_t frames = 0;
      for (const ExcerptStep& traced : excerpt_.crews[crew]) {
        ReelStep& step = reel_.crews[crew].emplace_back(
            ReelStep{traced, traced.is_asleep, traced.ends_frame, frames >= Excerpt::kLeadIn});
        frames += traced.ends_frame ? 1 : 0;
        step.us = traced.span.length_us();
        if (traced.kind != CallKind::Other) calls.emplace_back(&traced, &step);
      }
    }
    sort_by(calls, [](const auto& call) { return call.first->span.start_us; });
    if (timed_by_events_) find_groups(calls);
    for (const auto& call : calls) add_call(*call.first, *call.second);
    fill_in_unseen();
    mark_long_gaps();
    for (std::size_t crew = 1; crew < reel_.crews.size(); ++crew) close_loop(reel_.crews[crew]);
    return std::move(reel_);
  }

  /// What to add to the GPU's times, so that no work starts before its call or ends after a wait
  /// for it. It is known once the reel is made.
  double clock_error_us() const {
    constexpr double kLeastLatencyUs = 2;
    return late_us_ > 0    ? -late_us_ - kLeastLatencyUs
           : early_us_ > 0 ? early_us_ + kLeastLatencyUs
                           : 0;
  }

 private:
  /// Launches that one event times together.
  struct Group {
    double end_us = 0;
    std::vector<ReelStep*> launches = {};
  };

  void find_groups(const std::vector<std::pair<const ExcerptStep*, ReelStep*>>& calls) {
    std::map<std::pair<Id, std::uint32_t>, Group*> open;
    for (const auto& call : calls) {
      const ExcerptStep& traced = *call.first;
      if (!call.second->is_launch() || (traced.flags & call_flag::kInCapture) != 0) continue;
      Group*& group = open[{traced.stream, traced.stream == kThreadStream ? traced.thread : 0}];
      if (traced.pieces > 0) group = &groups_.emplace_back(Group{traced.work.end_us});
      if (group == nullptr) continue;
      group->launches.push_back(call.second);
      group_of_[call.second] = group;
    }
  }

  /// A copy is taken to be of the last kernel's result. Of several downloads, any one may be.
  void pass_narrowing_on(ReelStep& step) {
    if (step.is_launch()) {
      last_narrowing_ = step.narrows_by;
      last_download_ = nullptr;
    }
    if (step.kind == CallKind::Copy) step.narrows_by = std::exchange(last_narrowing_, 1);
    if (!step.copies(Direction::ToHost)) return;
    if (ReelStep* earlier = std::exchange(last_download_, &step)) {
      earlier->narrows_by = 1;
      first_of_several_.insert(earlier->path);
    }
    // The reel may end between the two.
    if (first_of_several_.count(step.path) != 0) step.narrows_by = 1;
  }

  void add_call(const ExcerptStep& traced, ReelStep& step) {
    const double ready_us = graph_.add(traced);
    step.pieces = traced.pieces;
    step.size = traced.size;
    step.direction = direction_of(traced);
    pass_narrowing_on(step);
    step.is_pageable = traced.from == MemoryKind::Pageable || traced.to == MemoryKind::Pageable;
    step.waits = is_held(traced, ready_us);
    double& busy_until_us = busy_until_us_[traced.thread];
    if (step.waits && (step.is_sync() || step.copies(Direction::ToHost)))
      late_us_ = std::max(late_us_, std::max(ready_us, traced.work.end_us) - traced.span.end_us);
    if (traced.pieces > 0)
      early_us_ = std::max(early_us_, traced.span.start_us - traced.work.start_us);
    if (step.waits) {
      step.us = traced.span.end_us - std::max(traced.span.start_us, ready_us);
      if (step.is_sync()) step.us = std::min(step.us, kLongestWakeUs);
      step.work_us = traced.pieces > 0 ? std::max(0.0, traced.work.end_us - traced.span.end_us) : 0;
      step.leaves_work = busy_until_us > std::max(ready_us, traced.span.end_us) + kSlackUs;
      return graph_.set_end(traced.span.end_us + step.work_us);
    }
    const bool is_behind_full_queue = graph_.end_ahead(kQueueDepth / 2) > traced.span.start_us;
    if (step.is_launch()) (is_behind_full_queue ? crowded_ : launches_).push_back(&step);
    if (const auto group = group_of_.find(&step); group != group_of_.end()) {
      add_to_group(step, *group->second, ready_us);
    } else if (traced.pieces > 0) {
      add_work(traced, step, ready_us);
    }
    busy_until_us = std::max(busy_until_us, graph_.end_ahead(0));
  }

  void add_work(const ExcerptStep& traced, ReelStep& step, double ready_us) {
    // The proxy has work start with its call. It cannot start much before the call returns.
    const double start_us =
        !timed_by_events_ ? traced.work.start_us
                          : std::min(std::max(ready_us, traced.span.end_us), traced.work.end_us);
    step.work_us = traced.work.end_us - start_us;
    step.delay_us = std::min(start_us - traced.span.end_us, kLongestDelayUs);
    step.gap_us = std::min(start_us - ready_us, kLongestDelayUs);
    graph_.set_end(traced.work.end_us);
    // Only the later of the two was what the work waited for, so the other is just a bound.
    const double backlog_us = ready_us - traced.span.end_us;
    if (backlog_us > kSureBacklogUs) {
      queued_.push_back(&step);
    } else if (backlog_us <= 0 && step.delay_us < kLongestDelayUs) {
      on_idle_gpu_.push_back(&step);
    } else {
      unclear_.push_back(&step);
    }
  }

  /// All that is known is that the group's work had ended by its event. What the GPU had left when
  /// the last launch returned is sure, and the more that is, the likelier it was busy all along.
  void add_to_group(ReelStep& step, Group& group, double ready_us) {
    if (&step == group.launches.front()) {
      const double start_us = std::min(std::max(ready_us, step.span.end_us), group.end_us);
      ReelStep& last = *group.launches.back();
      const double sure_from_us = std::clamp(last.span.end_us, start_us, group.end_us);
      last.work_us = group.end_us - sure_from_us;
      const double likelihood = std::min(1.0, last.work_us / (sure_from_us - start_us + 1e-3));
      for (std::size_t i = 0; i < group.launches.size(); ++i) {
        ReelStep& launch = *group.launches[i];
        launch.pieces = 1;
        if (&launch == &last) break;
        launch.unsure_us = Span{launch.span.end_us, group.launches[i + 1]->span.end_us}
                               .within({start_us, sure_from_us})
                               .length_us();
        launch.likely_us = likelihood * launch.unsure_us;
      }
    }
    step.pieces = 1;
    if (&step == group.launches.back()) graph_.set_end(group.end_us);
  }

  static double median_of(const std::vector<ReelStep*>& steps, double ReelStep::*figure,
                          double otherwise) {
    return steps.empty()
               ? otherwise
               : median(gather(steps, [&](const ReelStep* step) { return step->*figure; }));
  }

  /// Each call shows only some of its own times, and takes the rest from the calls that show them.
  void fill_in_unseen() {
    const double delay_us = median_of(on_idle_gpu_, &ReelStep::delay_us, 0);
    const double gap_us = median_of(queued_, &ReelStep::gap_us, 0);
    for (ReelStep* step : queued_) step->delay_us = std::min(step->delay_us, delay_us);
    for (ReelStep* step : on_idle_gpu_) step->gap_us = std::min(step->gap_us, gap_us);
    for (ReelStep* step : unclear_) {
      step->delay_us = std::min(step->delay_us, delay_us);
      step->gap_us = std::min(step->gap_us, gap_us);
    }
    const double launch_us = median_of(launches_, &ReelStep::us, 0);
    for (ReelStep* step : crowded_) step->us = std::min(step->us, 2 * launch_us);
  }

  void mark_long_gaps() {
    // A slow CPU takes longer round each call, as it does in the call.
    constexpr double kLongestGapInLaunches = 20;
    const double longest_us =
        std::max(kSlowestCallUs, kLongestGapInLaunches * median_of(launches_, &ReelStep::us, 0));
    ReelSteps& steps = reel_.crews[0];
    const auto is_call = [](const ReelStep& step) { return step.kind != CallKind::Other; };
    const auto for_each_gap = [&](auto visit) {
      for (auto first = steps.begin(), end = first; first != steps.end(); first = end) {
        end = std::find_if(first + 1, steps.end(), is_call);
        const bool is_in_run = end != steps.end() && first->is_launch() && end->is_launch() &&
                               first->path == end->path;
        const double from_us = is_call(*first) ? first->span.end_us : first->span.start_us;
        visit(first, end, is_in_run, end[-1].span.end_us - from_us > longest_us);
      }
    };
    // In a run of launches, a rare long gap is the tracer's own, or the thread lost its core.
    Sums<std::uint32_t> more_long_than_short;
    for_each_gap([&](auto first, auto, bool is_in_run, bool is_long) {
      if (is_in_run) more_long_than_short[first->path] += is_long ? 1 : -1;
    });
    for_each_gap([&](auto first, auto end, bool is_in_run, bool is_long) {
      const bool counts = is_long && (!is_in_run || more_long_than_short[first->path] >= 0);
      for (; first != end; ++first) first->is_in_long_gap = counts && first->is_stretch();
    });
  }

  /// Cuts another crew's calls to run from after one wait to the end of a later one, and puts the
  /// time between them in.
  void close_loop(ReelSteps& calls) {
    const auto waits = [](const ReelStep& step) { return step.waits; };
    double reached_us = excerpt_.start_us;
    if (const auto first = std::find_if(calls.begin(), calls.end(), waits);
        std::count_if(first, calls.end(), waits) > 1) {
      reached_us = first->span.end_us;
      const std::uint32_t path = first->path;
      const CallKind kind = first->kind;
      calls.erase(calls.begin(), first + 1);
      const auto last = std::find_if(calls.rbegin(), calls.rend(), [&](const ReelStep& step) {
        return step.waits && step.path == path && step.kind == kind;
      });
      if (last != calls.rend()) calls.erase(last.base(), calls.end());
    }
    const bool is_loop = reached_us > excerpt_.start_us;

    for (const ReelStep& call : std::exchange(calls, {})) {
      calls.push_back(stretch_of(std::max(0.0, call.span.start_us - reached_us), call));
      calls.push_back(call);
      reached_us = std::max(reached_us, call.span.end_us);
    }
    const double end_us = excerpt_.crews[0].back().span.end_us;
    if (!is_loop) calls.push_back(stretch_of(std::max(0.0, end_us - reached_us), {}));
  }

  const Excerpt& excerpt_;
  bool timed_by_events_;
  Reel reel_;
  TimedGraph graph_;
  std::deque<Group> groups_;
  std::unordered_map<const ReelStep*, Group*> group_of_;
  std::map<std::uint32_t, double> busy_until_us_;  // by thread
  double late_us_ = 0;
  double early_us_ = 0;
  std::uint8_t last_narrowing_ = 1;
  ReelStep* last_download_ = nullptr;
  std::set<std::uint32_t> first_of_several_;  // paths
  std::vector<ReelStep*> queued_;
  std::vector<ReelStep*> on_idle_gpu_;
  std::vector<ReelStep*> unclear_;
  std::vector<ReelStep*> launches_;
  std::vector<ReelStep*> crowded_;
};

/// CUPTI's clock can be off by as much as a short frame takes.
Reel reel_of(const Excerpt& excerpt, bool timed_by_events) {
  ReelMaker maker(excerpt, timed_by_events);
  Reel reel = maker.make();
  const double error_us = maker.clock_error_us();
  if (error_us == 0 || timed_by_events) return reel;
  Excerpt moved = excerpt;
  for (auto& steps : moved.crews) {
    for (ExcerptStep& step : steps) {
      if (step.pieces > 0) step.work = {step.work.start_us + error_us, step.work.end_us + error_us};
    }
  }
  return ReelMaker(moved, timed_by_events).make();
}

}  // namespace

Reels reels_of(const Excerpts& excerpts, double frame_us, bool timed_by_events) {
  double counted_us = 0;
  for (const ExcerptGroup& group : excerpts.groups)
    counted_us += group.kept().empty() ? 0 : group.counted_us();
  Reels reels;
  for (const ExcerptGroup& group : excerpts.groups) {
    for (const auto& weighted : group.weighted()) {
      reels.push_back(reel_of(*weighted.first, timed_by_events));
      reels.back().weight = weighted.second * frame_us / counted_us;
    }
  }
  return reels;
}

}  // namespace jx
