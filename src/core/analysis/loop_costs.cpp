#include "core/analysis/loop_costs.hpp"

namespace jx {
namespace {

using Issues = std::vector<Issue>;

std::pair<Issues::const_iterator, Issues::const_iterator> issued_in(const Issues& issues,
                                                                    const Span& span) {
  const auto from = [&](double us) {
    return std::partition_point(issues.begin(), issues.end(),
                                [&](const Issue& issue) { return issue.at_us < us; });
  };
  return {from(span.start_us), from(std::max(span.start_us, span.end_us))};
}

Cost cost_of(const Issue& issue) {
  Cost cost;
  if (issue.work == nullptr) {
    cost.launches = 1;
  } else {
    cost.gpu_us = static_cast<double>(issue.work->billed_ns) / 1e3;
    cost.copies = issue.work->kind == WorkKind::Copy ? 1 : 0;
    cost.gpu_copy_us = cost.copies * cost.gpu_us;
  }
  return cost;
}

/// Another process's turn on the GPU stops a kernel for a millisecond or more.
double paused_us_in(const Issues& issues, const Span& span) {
  constexpr std::uint64_t kShortestPauseNs = 500000;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint64_t> quickest_ns;
  double paused_us = 0;
  const auto within = issued_in(issues, span);
  for (const bool adds : {false, true}) {
    for (auto issue = within.first; issue != within.second; ++issue) {
      const Work* work = issue->work;
      if (work == nullptr || work->kind != WorkKind::Kernel) continue;
      auto& quickest = quickest_ns.try_emplace({work->name, work->size}, UINT64_MAX).first->second;
      quickest = std::min(quickest, work->length_ns);
      if (adds && work->length_ns >= quickest + kShortestPauseNs)
        paused_us += static_cast<double>(work->length_ns - quickest) / 1e3;
    }
  }
  return paused_us;
}

void add_ranges(TimelineView& view, std::uint32_t crew, const Span& span, LoopCosts& costs) {
  for (const Range& range : view.timeline.ranges) {
    const Span part = range.span.within(span);
    if (part.length_us() <= 0 || view.crew_of(range.thread) != crew) continue;
    Cost& cost = costs.ranges[range.name];
    cost.cpu_us += part.length_us();
    const auto within = issued_in(view.issues_of(crew), part);
    for (auto issue = within.first; issue != within.second; ++issue) cost += cost_of(*issue);
  }
}

void add_wakers(TimelineView& view, std::uint32_t crew, const Span& span, const ThreadCosts& own,
                LoopCosts& costs) {
  constexpr int kMostHops = 3;
  constexpr double kLeastShare = 0.02;
  std::map<std::uint32_t, ThreadCosts> found;
  std::vector<const ThreadCosts*> woken = {&own};
  for (int hop = 0; hop < kMostHops; ++hop) {
    for (const ThreadCosts* sleeper : std::exchange(woken, {})) {
      for (const auto& waker : sleeper->woken_us) {
        if (waker.second < kLeastShare * span.length_us() || view.crew_of(waker.first) == crew ||
            found.count(waker.first) != 0) {
          continue;
        }
        woken.push_back(&found[waker.first]);
        found[waker.first].add_time(view.time_of_thread(waker.first), span);
      }
    }
  }
  for (const auto& waker : found) costs.wakers[waker.first] += waker.second;
}

void add_events(TimelineView& view, std::uint32_t thread, const Span& span, LoopCosts& costs) {
  const std::uint32_t crew = view.crew_of(thread);
  const auto is_within = [&](const Span& one) {
    return one.end_us > span.start_us && one.end_us <= span.end_us;
  };
  const ThreadEvents& events = view.events().at(thread);
  for (const Visit* visit : events.visits) {
    if (!is_within(visit->span)) continue;
    costs.threads.insert(thread);
    for (const Span& hole : visit->holes) costs.unseen_us += view.idle_us(hole);
    const std::uint32_t other = view.crew_of(visit->shared_thread);
    if (other != 0 && other != crew) costs.shared_us[{visit->line, other}] += visit->shared_wait_us;
  }
  for (const Look* look : events.looks) {
    costs.is_sampled = true;
    if (look->fault_us <= 0 || !is_within(look->span)) continue;
    const std::uint32_t path =
        look->path != 0 ? look->path : view.time_of_thread(thread).path_at(look->span.end_us);
    costs.by_path[path].fault_us += look->fault_us;
  }
}

}  // namespace

void ThreadCosts::add_time(const ThreadTime& time, const Span& span) {
  constexpr double kRoundingUs = 1;
  double unseen_us = span.length_us();
  time.for_each_within(span, [&](const Span& part, const Doing& doing) {
    constexpr std::array<double Cost::*, 4> kByActivity = {&Cost::cpu_us, &Cost::asleep_us,
                                                           &Cost::wait_us, &Cost::transfer_us};
    by_path[doing.path].*kByActivity.at(static_cast<std::size_t>(doing.activity)) +=
        part.length_us();
    if (doing.woken_by != 0) woken_us[doing.woken_by] += part.length_us();
    unseen_us -= part.length_us();
  });
  if (unseen_us > kRoundingUs) by_path[0].asleep_us += unseen_us;
}

void ThreadCosts::add_issued(const Issues& issues, const Span& span) {
  const auto within = issued_in(issues, span);
  for (auto issue = within.first; issue != within.second; ++issue)
    by_path[issue->path] += cost_of(*issue);
}

Cost ThreadCosts::whole() const {
  Cost all;
  for (const auto& path : by_path) all += path.second;
  return all;
}

ThreadCosts& ThreadCosts::operator+=(const ThreadCosts& other) {
  by_path += other.by_path;
  woken_us += other.woken_us;
  return *this;
}

void LoopCosts::add(TimelineView& view, std::uint32_t crew, const Span& span) {
  if (span.length_us() <= 0) return;
  ThreadCosts own;
  own.add_time(view.time_of_crew(crew), span);
  add_wakers(view, crew, span, own, *this);
  ThreadCosts::operator+=(own);
  const Issues& issues = view.issues_of(crew);
  add_issued(issues, span);
  paused_us += paused_us_in(issues, span);
  add_ranges(view, crew, span, *this);
  if (const auto members = view.crews().find(crew); members != view.crews().end()) {
    for (const std::uint32_t thread : members->second) add_events(view, thread, span, *this);
  }
}

LoopCosts& LoopCosts::operator+=(const LoopCosts& other) {
  ThreadCosts::operator+=(other);
  ranges += other.ranges;
  wakers += other.wakers;
  shared_us += other.shared_us;
  threads.insert(other.threads.begin(), other.threads.end());
  unseen_us += other.unseen_us;
  paused_us += other.paused_us;
  is_sampled = is_sampled || other.is_sampled;
  return *this;
}

}  // namespace jx
