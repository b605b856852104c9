#include "core/analysis/crews.hpp"

#include "base/sorting.hpp"
#include "core/analysis/sums.hpp"

namespace jx {
namespace {

/// The visits of one process's threads to one line.
class SharedLine {
 public:
  SharedLine(const std::vector<const Visit*>& visits, const EventsByThread& events)
      : visits_(visits), events_(events) {
    for (const Visit* visit : visits) ++threads_[visit->thread];
  }

  const Sums<std::uint32_t>& threads() const { return threads_; }

  /// Two cameras' threads take turns too, but each is in a loop of its own, keeps its own time, and
  /// is woken by its own source.
  bool is_a_pools(const Index& index) const {
    return threads_.size() > 1 && takes_turns() &&
           (!is_in_a_loop(index) || has_one_waker() || is_shared_out_by_chance());
  }

 private:
  bool takes_turns() const {
    constexpr double kMostOverlap = 0.05;
    double changes = 0;
    double overlaps = 0;
    for (std::size_t i = 1; i < visits_.size(); ++i) {
      if (visits_[i]->thread == visits_[i - 1]->thread) continue;
      ++changes;
      if (visits_[i]->span.start_us < visits_[i - 1]->span.end_us) ++overlaps;
    }
    const auto threads = static_cast<double>(threads_.size());
    const bool is_thread_per_frame = threads > 3 && threads_.greatest().second < threads;
    return (changes >= threads || is_thread_per_frame) && overlaps <= kMostOverlap * changes;
  }

  /// Where there is no source to say, it may be.
  bool is_in_a_loop(const Index& index) const {
    const Path& path = index.paths[visits_.back()->path];
    return std::any_of(path.begin(), path.end(), [&](std::uint32_t line) {
      return index.loops_round[line][0] != 0 || index.lines[line].text.empty();
    });
  }

  bool has_one_waker() const {
    std::set<std::uint32_t> wakers;
    for (const auto& thread : threads_) {
      Sums<std::uint32_t> asleep_us;
      for (const Look* look : events_.at(thread.first).looks) {
        if (look->kind == SampleKind::Asleep) asleep_us[look->woken_by] += look->span.length_us();
      }
      wakers.insert(asleep_us.greatest().first);
    }
    return wakers.size() == 1 && *wakers.begin() != 0;
  }

  /// Whether the visits together keep better time than each thread's own do.
  bool is_shared_out_by_chance() const {
    std::vector<double> all_us;
    std::map<std::uint32_t, std::vector<double>> own_us;
    for (const Visit* visit : visits_) {
      all_us.push_back(visit->span.end_us);
      own_us[visit->thread].push_back(visit->span.end_us);
    }
    double own = 0;
    for (const auto& thread : own_us)
      own += unevenness(thread.second) * static_cast<double>(thread.second.size());
    constexpr double kUneven = 0.25;
    own /= static_cast<double>(visits_.size());
    return own > kUneven && unevenness(all_us) < own / 2;
  }

  /// The share of gaps that differ from the one before by over a third.
  static double unevenness(const std::vector<double>& ends_us) {
    if (ends_us.size() < 3) return 1;
    double uneven = 0;
    for (std::size_t i = 2; i < ends_us.size(); ++i) {
      const auto gaps_us =
          std::minmax({ends_us[i] - ends_us[i - 1], ends_us[i - 1] - ends_us[i - 2]});
      if (3 * gaps_us.second > 4 * gaps_us.first) ++uneven;
    }
    return uneven / static_cast<double>(ends_us.size() - 2);
  }

  const std::vector<const Visit*>& visits_;
  const EventsByThread& events_;
  Sums<std::uint32_t> threads_;  // How many visits each made.
};

}  // namespace

EventsByThread events_by_thread(const Timeline& timeline) {
  EventsByThread events;
  for (const Visit& visit : timeline.visits) events[visit.thread].visits.push_back(&visit);
  for (const Enqueue& step : timeline.steps) events[step.thread].steps.push_back(&step);
  for (const Look& look : timeline.looks) events[look.thread].looks.push_back(&look);
  for (auto& thread : events) {
    const auto last = timeline.last_dropped.find(thread.first);
    if (last != timeline.last_dropped.end())
      thread.second.resumes_from = Enqueue{timeline.dropped_until_us, thread.first, last->second};
  }
  return events;
}

void Crews::update(const Timeline& timeline, const EventsByThread& events, const Index& index) {
  crews_.resize(timeline.process_of.size());
  // A thread is judged by the line where it blocks most, of those that it has in common with
  // others.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<const Visit*>> by_line;
  for (const Visit& visit : timeline.visits)
    by_line[{timeline.process_of[visit.thread], visit.line}].push_back(&visit);
  std::vector<std::pair<double, const std::vector<const Visit*>*>> heaviest;
  for (const auto& line : by_line) {
    heaviest.emplace_back(0, &line.second);
    for (const Visit* visit : line.second) heaviest.back().first -= visit->blocked_us;
  }
  sort_by(heaviest, [](const auto& line) { return line.first; });
  for (const auto& line : heaviest) {
    const SharedLine shared(*line.second, events);
    if (shared.threads().size() < 2) continue;
    const bool is_pool = shared.is_a_pools(index);
    const std::uint32_t leader = shared.threads().greatest().first;
    if (!is_pool && shared.threads().greatest().second < 3) continue;
    const std::uint32_t crew = crews_[leader] != 0 ? crews_[leader] : leader;
    for (const auto& thread : shared.threads()) {
      if (crews_[thread.first] == 0) crews_[thread.first] = is_pool ? crew : thread.first;
    }
  }
  for (const Visit& visit : timeline.visits) {
    if (crews_[visit.thread] == 0) crews_[visit.thread] = visit.thread;
  }
}

}  // namespace jx
