#include "core/analysis/thread_time.hpp"

#include <cmath>

#include "base/sorting.hpp"

namespace jx {

void ThreadTime::add(Span span, const Doing& doing, const std::shared_ptr<const Mix>& mix) {
  Stretch* last = stretches_.empty() ? nullptr : &stretches_.back();
  if (last != nullptr) span.start_us = std::max(span.start_us, last->span.end_us);
  if (span.length_us() <= 0) return;
  if (last != nullptr && last->mix == nullptr && mix == nullptr &&
      last->doing.key() == doing.key() && last->span.end_us == span.start_us) {
    last->span.end_us = span.end_us;
    return;
  }
  if (mix != nullptr) mixes_.insert(mix);
  stretches_.push_back({span, doing, mix.get()});
}

std::vector<ThreadTime::Stretch>::const_iterator ThreadTime::first_after(double us) const {
  return std::partition_point(stretches_.begin(), stretches_.end(),
                              [&](const Stretch& one) { return one.span.end_us <= us; });
}

std::uint32_t ThreadTime::path_at(double us) const {
  constexpr double kInstantUs = 1e-3;
  std::uint32_t path = 0;
  for_each_within({us, us + kInstantUs},
                  [&](const Span&, const Doing& doing) { path = doing.path; });
  return path;
}

ThreadTime ThreadTime::of_turns(const std::vector<const ThreadTime*>& threads) {
  struct Turn {
    Span span;
    Doing doing;
    const ThreadTime* thread;
  };
  std::vector<Turn> turns;
  for (const ThreadTime* thread : threads) {
    thread->for_each_within({0, HUGE_VAL}, [&](const Span& span, const Doing& doing) {
      if (doing.activity != Activity::Asleep) turns.push_back({span, doing, thread});
    });
  }
  sort_by(turns, [](const Turn& turn) { return turn.span.start_us; });
  ThreadTime all;
  for (const Turn& turn : turns) {
    // While none of them is awake, what counts is the sleep of the one that runs next.
    const double reached_us = all.stretches_.empty() ? 0 : all.stretches_.back().span.end_us;
    if (reached_us < turn.span.start_us) {
      turn.thread->for_each_within(
          {reached_us, turn.span.start_us},
          [&](const Span& span, const Doing& doing) { all.add(span, doing); });
    }
    all.add(turn.span, turn.doing);
  }
  return all;
}

}  // namespace jx
