#include "core/analysis/timeline_view.hpp"

#include "base/sorting.hpp"
#include "core/analysis/sums.hpp"

namespace jx {

TimelineView::TimelineView(const Timeline& given, Index& names, Crews& crews)
    : timeline(given), index(names), crews_(crews), events_(events_by_thread(given)) {
  crews.update(timeline, events_, index);
  std::map<std::uint32_t, Sums<std::uint32_t>> blocked_us;  // by process and crew
  std::set<std::uint32_t> with_lines;
  for (const auto& thread : events_) {
    const std::uint32_t crew = crew_of(thread.first);
    if (crew == 0) continue;
    members_[crew].push_back(thread.first);
    for (const Visit* visit : thread.second.visits) {
      blocked_us[timeline.process_of[crew]][crew] += visit->follows_launch ? visit->blocked_us : 0;
      if (index.lines[visit->line].file) with_lines.insert(crew);
    }
  }
  for (const auto& process : blocked_us) {
    const std::uint32_t busiest = busiest_crews_[process.first] = process.second.greatest().first;
    // A library's own thread may block too, and runs no loop of the user's.
    for (const auto& crew : process.second) {
      if (with_lines.count(busiest) != 0 && with_lines.count(crew.first) == 0)
        members_.erase(crew.first);
    }
  }
}

bool TimelineView::works_for(std::uint32_t thread, std::uint32_t crew) const {
  if (crew_of(thread) == crew) return true;
  const auto busiest = busiest_crews_.find(timeline.process_of[thread]);
  if (busiest == busiest_crews_.end() || busiest->second != crew) return false;
  const auto found = events_.find(thread);
  if (found == events_.end() || members_.count(crew_of(thread)) == 0) return true;
  // A thread that launches for another may still block now and then, as to load a kernel.
  return found->second.visits.size() < found->second.steps.size() / 100 + 3 &&
         std::none_of(found->second.visits.begin(), found->second.visits.end(),
                      [](const Visit* visit) { return (visit->kinds & visit_kind::kSync) != 0; });
}

const ThreadTime& TimelineView::time_of_thread(std::uint32_t thread) {
  const auto added = threads_.try_emplace(thread);
  const auto found = events_.find(thread);
  if (added.second && found != events_.end())
    added.first->second = ThreadTime::of(found->second, index);
  return added.first->second;
}

const ThreadTime& TimelineView::time_of_crew(std::uint32_t crew) {
  const auto members = members_.find(crew);
  if (members == members_.end()) return time_of_thread(crew);
  if (members->second.size() == 1) return time_of_thread(members->second.front());
  const auto added = pools_.try_emplace(crew);
  if (added.second) {
    std::vector<const ThreadTime*> threads;
    for (const std::uint32_t thread : members->second) threads.push_back(&time_of_thread(thread));
    added.first->second = ThreadTime::of_turns(threads);
  }
  return added.first->second;
}

const std::vector<Issue>& TimelineView::issues_of(std::uint32_t crew) {
  const auto added = issues_.try_emplace(crew);
  std::vector<Issue>& issues = added.first->second;
  if (!added.second) return issues;
  const ThreadTime& time = time_of_crew(crew);
  std::map<std::uint32_t, bool> counts;  // by thread
  const auto add = [&](std::uint32_t thread, Issue issue) {
    const auto known = counts.try_emplace(thread);
    if (known.second) known.first->second = thread != 0 && works_for(thread, crew);
    if (!known.first->second) return;
    // A library's own thread has none of the user's lines, and works for the line that waits for
    // it.
    if (issue.path == 0 ||
        (crew_of(thread) != crew && !index.lines[index.paths[issue.path].back()].file)) {
      issue.path = time.path_at(issue.at_us);
    }
    issues.push_back(issue);
  };
  for (const Work& work : timeline.work)
    add(work.thread, {static_cast<double>(work.issued_ns) / 1e3, work.path, &work});
  for (const Enqueue& step : timeline.steps) {
    if (step.is_launch) add(step.thread, {step.at_us, step.path});
  }
  sort_by(issues, [](const Issue& issue) { return issue.at_us; });
  return issues;
}

double TimelineView::idle_us(const Span& span) {
  if (busy_.empty()) {
    for (const Work& work : timeline.work) {
      if (busy_.empty() || work.span().start_us > busy_.back().end_us) busy_.push_back(work.span());
      busy_.back() = busy_.back().with(work.span());
    }
  }
  double us = span.length_us();
  for (auto next =
           std::partition_point(busy_.begin(), busy_.end(),
                                [&](const Span& one) { return one.end_us <= span.start_us; });
       next != busy_.end() && next->start_us < span.end_us; ++next) {
    us -= next->within(span).length_us();
  }
  return std::max(0.0, us);
}

}  // namespace jx
