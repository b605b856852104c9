#include "core/analysis/loop_limit.hpp"

namespace jx {
namespace {

/// Less than this share of a frame is not worth making faster.
constexpr double kSlight = 0.05;

/// What a thread would gain if each thing alone took no time. The greatest gain is the limit.
std::pair<Limit, double> busy_limit_of(const Cost& cost) {
  const double awake_us = cost.timer_us() - cost.asleep_us;
  // Computing that the GPU's work hides gains nothing, unless the thread never catches up with it.
  const double cpu_us = cost.wait_us < kSlight * awake_us
                            ? cost.cpu_us
                            : std::min(cost.cpu_us, awake_us - cost.gpu_us);
  const Sums<Limit> gains_us = {
      {{Limit::Gpu, cost.wait_us}, {Limit::Cpu, cpu_us}, {Limit::Transfer, cost.transfer_us}}};
  return gains_us.greatest();
}

/// Follows the threads that a loop's sleep is ended by, as far as one that hardly sleeps itself.
class Wakers {
 public:
  Wakers(const LoopCosts& costs, const Index& index, double frames)
      : costs_(costs), index_(index), frames_(frames) {}

  std::optional<SlowStage> slow_stage() const {
    constexpr double kBusy = 0.8;
    constexpr int kMostHops = 3;
    const ThreadCosts* sleeper = &costs_;
    double starved_us = 0;
    for (const auto& waker : costs_.woken_us)
      starved_us += costs_.wakers.count(waker.first) != 0 ? waker.second : 0;
    for (int hop = 0; hop < kMostHops; ++hop) {
      const auto waker = costs_.wakers.find(sleeper->woken_us.greatest().first);
      if (waker == costs_.wakers.end()) break;
      sleeper = &waker->second;
      SlowStage stage{starved_us / frames_, busy_share(*sleeper), {}, {}};
      if (stage.busy_share < kBusy) continue;
      stage.cost.add(sleeper->whole(), 1 / frames_);
      const auto line = costliest_line(*sleeper);
      if (!line) break;
      stage.line = *line;
      return stage;
    }
    return std::nullopt;
  }

  /// The loop's sleep in a frame while a library's own threads do its work, as in loss.backward().
  double helped_us() const {
    double us = 0;
    for (const auto& waker : costs_.wakers) {
      const auto woken = costs_.woken_us.find(waker.first);
      const Cost cost = waker.second.whole();
      if (woken != costs_.woken_us.end() && !costliest_line(waker.second) &&
          cost.timer_us() - cost.asleep_us > woken->second / 2) {
        us += woken->second;
      }
    }
    return us / frames_;
  }

 private:
  /// A sleep that the loop itself ends, as by letting go of Python's GIL, is no slack.
  double busy_share(const ThreadCosts& thread) const {
    const Cost cost = thread.whole();
    double slack_us = cost.asleep_us;
    for (const auto& waker : thread.woken_us)
      slack_us -= costs_.threads.count(waker.first) != 0 ? waker.second : 0;
    const double awake_us = cost.timer_us() - cost.asleep_us;
    return awake_us > cost.timer_us() / 2 ? awake_us / (awake_us + std::max(0.0, slack_us)) : 0;
  }

  std::optional<LineCost> costliest_line(const ThreadCosts& thread) const {
    const auto awake_us = [](const Cost& cost) { return cost.timer_us() - cost.asleep_us; };
    const LineCost line =
        line_with_most(LoopLines(thread, 0, index_).lines(thread.by_path, frames_), awake_us);
    return line.file ? std::optional(line) : std::nullopt;
  }

  const LoopCosts& costs_;
  const Index& index_;
  double frames_;
};

}  // namespace

void find_limit(const LoopCosts& costs, const FrameStats& stats, const Index& index,
                LoopEvidence& loop) {
  LoopSummary& summary = loop.summary;
  const auto frames = static_cast<double>(summary.frames);
  const Wakers wakers(costs, index, frames);
  Cost whole = loop.whole;
  const double helped_us = stats.keeps_to_a_clock() ? 0 : wakers.helped_us();
  whole.asleep_us -= helped_us;
  whole.cpu_us += helped_us;
  // One or two long sleeps set no pace, and are for slow-frames to tell.
  if (stats.late_frames < kFewestThatRecur)
    whole.asleep_us -= std::min(whole.asleep_us, stats.late_costs.whole().asleep_us / frames);
  const auto busy = busy_limit_of(whole);
  summary.limit = busy.first;
  // A sleep that the GPU works through is a wait for it.
  const double spare_us = std::min(whole.asleep_us, summary.frame_us() - whole.gpu_us);
  if (spare_us < kSlight * summary.frame_us()) {
    if (whole.asleep_us > busy.second) summary.limit = Limit::Gpu;
    return;
  }
  const auto stage = wakers.slow_stage();
  if (stage &&
      stage->starved_us > std::max(whole.asleep_us / 2, 2 * kSlight * summary.frame_us())) {
    loop.slow_stage = stage;
    summary.limit = busy_limit_of(stage->cost).first;
    return;
  }
  // A sleep of a fixed length adds to the frame like any other line, and sets no pace.
  const bool is_handed_frames =
      !costs.wakers.empty() && spare_us > 2 * kSlight * summary.frame_us();
  if (spare_us <= busy.second && !stats.keeps_to_a_clock() && !is_handed_frames) return;
  summary.limit = Limit::Input;
  summary.headroom_fps = 1e6 / std::max(summary.frame_us() - spare_us, 1.0);
}

}  // namespace jx
