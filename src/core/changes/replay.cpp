#include "core/changes/replay.hpp"

namespace jx {
namespace {

constexpr double kLongAgoUs = -1e18;

/// Returns when the step's thread goes on.
double take_step(const ReelStep& step, double now_us, TimedGraph& graph) {
  if (step.kind == CallKind::Other) return now_us + step.us;
  const double ready_us = graph.add(step);
  now_us = std::max(now_us, step.waits ? ready_us : graph.end_ahead(kQueueDepth)) + step.us;
  if (step.waits) {
    graph.set_end(now_us + step.work_us);
  } else if (step.pieces > 0) {
    graph.set_end(std::max(now_us + step.delay_us, ready_us + step.gap_us) + step.work_us);
  }
  return now_us;
}

double replay(const Reel& reel) {
  // A loop of a few microseconds beside a stall must not keep the replay going for ever.
  constexpr std::size_t kMostLaps = 64;
  TimedGraph graph;
  std::vector<double> nows_us(reel.crews.size());
  std::vector<std::size_t> taken(reel.crews.size());
  std::size_t frames = 0;
  double start_us = 0;
  while (taken[0] < reel.crews[0].size()) {
    const auto crew = static_cast<std::size_t>(std::min_element(nows_us.begin(), nows_us.end()) -
                                               nows_us.begin());
    const ReelSteps& steps = reel.crews[crew];
    if (taken[crew] >= kMostLaps * steps.size()) {
      nows_us[crew] = -kLongAgoUs;
      continue;
    }
    const ReelStep& step = steps[taken[crew]++ % steps.size()];
    nows_us[crew] = take_step(step, nows_us[crew], graph);
    if (step.ends_frame && ++frames == Excerpt::kLeadIn) start_us = nows_us[0];
  }
  return nows_us[0] - start_us;
}

}  // namespace

double TimedGraph::add(const TimedCall& timed) {
  Call call{timed.kind, 0, timed.context, timed.stream, timed.event, timed.flags, timed.thread};
  if (call.stream > kThreadStream && !graph_.order().has_stream(call.stream)) {
    call.kind = CallKind::CreateStream;
    graph_.add(call);
    call.kind = timed.kind;
  }
  const Position own = graph_.add(call).position;
  last_ = own.tick != 0 ? &ends_us_[own.stream] : nullptr;
  if (last_ != nullptr) last_->push_back(last_->empty() ? kLongAgoUs : last_->back());
  double ready_us = kLongAgoUs;
  const Frontier frontier = graph_.frontier_of(call);
  for (const Position& position : frontier.positions())
    ready_us = std::max(ready_us, ends_us_[position.stream][position.tick - 1]);
  set_end(ready_us);
  return ready_us;
}

void TimedGraph::set_end(double us) {
  if (last_ != nullptr) last_->back() = std::max(last_->back(), us);
}

double TimedGraph::end_ahead(std::size_t places) const {
  const bool is_there = last_ != nullptr && last_->size() > places;
  return is_there ? (*last_)[last_->size() - 1 - places] : kLongAgoUs;
}

double replayed_frame_us(const Reels& reels) {
  double frame_us = 0;
  for (const Reel& reel : reels) frame_us += reel.weight * replay(reel);
  return std::max(frame_us, 1.0);
}

void settle_stretches(ReelSteps& steps, bool (*forgives)(const ReelStep&)) {
  constexpr double kMostLost = 0.9;
  double owed_us = 0;
  for (ReelStep& step : steps) {
    if (forgives(step)) owed_us = 0;
    if (!step.is_stretch() || step.is_asleep) continue;
    const double lost_us = step.us < 0 ? step.us : std::min(owed_us, kMostLost * step.us);
    owed_us -= lost_us;
    step.us -= lost_us;
  }
}

}  // namespace jx
