#pragma once

#include "core/analysis/crews.hpp"

namespace jx {

/// GPU work, or a launch, at the time when a crew gave it to the GPU.
struct Issue {
  double at_us = 0;
  std::uint32_t path = 0;
  const Work* work = nullptr;  ///< Null for the launch itself.
};

/// A sorted timeline, by thread and by crew. Each part is worked out when it is first asked for.
class TimelineView {
 public:
  TimelineView(const Timeline& given, Index& names, Crews& crews);

  std::uint32_t crew_of(std::uint32_t thread) const { return crews_.of(thread); }

  /// The threads of each crew that has any here.
  const std::map<std::uint32_t, std::vector<std::uint32_t>>& crews() const { return members_; }

  /// The crew's threads, and its process's that only launch, as PyTorch's autograd threads do.
  bool works_for(std::uint32_t thread, std::uint32_t crew) const;

  const EventsByThread& events() const { return events_; }
  const ThreadTime& time_of_thread(std::uint32_t thread);
  const ThreadTime& time_of_crew(std::uint32_t crew);

  /// In the order of their times.
  const std::vector<Issue>& issues_of(std::uint32_t crew);

  /// The part of `span` in which the GPU ran no work that was recorded.
  double idle_us(const Span& span);

  const Timeline& timeline;
  Index& index;

 private:
  const Crews& crews_;
  EventsByThread events_;
  std::map<std::uint32_t, std::vector<std::uint32_t>> members_;
  std::map<std::uint32_t, std::uint32_t> busiest_crews_;  // by process
  std::map<std::uint32_t, ThreadTime> threads_;
  std::map<std::uint32_t, ThreadTime> pools_;
  std::map<std::uint32_t, std::vector<Issue>> issues_;
  std::vector<Span> busy_;
};

}  // namespace jx
